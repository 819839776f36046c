import type { IncomingMessage } from "node:http";
import type { z } from "zod";
import type { Call } from "./context.ts";
import { Refusal } from "./refusal.ts";

export function checked<T>(schema: z.ZodType<T>, value: unknown): T {
  const { success, data, error } = schema.safeParse(value);
  if (success) return data;
  const [issue] = error.issues;
  throw new Refusal("bad_request", `${issue?.path.join(".") || "The body"}: ${issue?.message}`);
}

async function readBytes(incoming: IncomingMessage, maxBytes: number): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  // The connection stays open past the limit, so that the refusal can be read.
  for await (const chunk of incoming.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > maxBytes) throw new Refusal("too_large", `The body is larger than ${maxBytes} bytes.`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

export async function readJson<T>({ env }: Call, schema: z.ZodType<T>, maxBytes: number): Promise<T> {
  let value: unknown;
  try {
    value = JSON.parse(new TextDecoder().decode(await readBytes(env.incoming, maxBytes)));
  } catch (error) {
    throw error instanceof Refusal ? error : new Refusal("bad_request", "The body is not JSON.");
  }
  return checked(schema, value);
}
