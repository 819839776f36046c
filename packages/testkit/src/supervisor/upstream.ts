import { once } from "node:events";
import { type IncomingMessage, request, type ServerResponse } from "node:http";
import { pipeline } from "node:stream/promises";
import { endToEnd, mutate, pairsOf } from "./headers.ts";
import type { Admitted, Header, Target } from "./types.ts";

export type Credentials = Readonly<Record<string, string>>;

export const placeholderOf = (key: string): string => `openshell:resolve:env:${key}`;

function resolve(text: string, credentials: Credentials): string {
  const placeholders = /(?:openshell:resolve:env:|OPENSHELL-RESOLVE-ENV-)(?:v\d+_)?(\w+)/g;
  return text.replace(placeholders, (placeholder, key: string) => credentials[key] ?? placeholder);
}

/** git sends its placeholder as the password of a Basic header. */
function resolveHeader({ name, value }: Header, credentials: Credentials): [string, string] {
  const basic = name === "authorization" && /^basic (.+)$/i.exec(value)?.[1];
  return [name, basic ? `Basic ${btoa(resolve(atob(basic), credentials))}` : resolve(value, credentials)];
}

export interface Outbound {
  /** The stand-in that plays the host. */
  readonly url: string;
  readonly target: Target;
  readonly headers: readonly Header[];
  readonly credentials: Credentials;
}

/** Sends an admitted request on, with real credentials in place of placeholders, and relays the answer. */
export async function forward(
  outbound: Outbound,
  admitted: Admitted,
  response: ServerResponse,
): Promise<void> {
  const { url, target, credentials } = outbound;
  const { method, path, query } = target;
  const { length } = admitted;
  const headers = mutate(endToEnd(outbound.headers), admitted.mutations).flatMap((header) =>
    resolveHeader(header, credentials),
  );
  if (length === undefined) headers.push("transfer-encoding", "chunked");
  else if (length > 0 || !/^(GET|HEAD)$/.test(method)) headers.push("content-length", String(length));

  const upstream = request(url, {
    method,
    path: resolve(query ? `${path}?${query}` : path, credentials),
    headers,
    agent: false,
  }).on("error", () => {});
  response.once("close", () => upstream.destroy());

  async function relay(): Promise<void> {
    const [answer] = (await once(upstream, "response")) as [IncomingMessage];
    const kept = endToEnd(pairsOf(answer.rawHeaders)).flatMap(({ name, value }) => [name, value]);
    const size = answer.headers["content-length"];
    response
      .writeHead(answer.statusCode ?? 502, size ? [...kept, "content-length", size] : kept)
      .flushHeaders();
    await pipeline(answer, response);
  }

  const relayed = relay();
  // An upstream that answers before it has read the body breaks the upload, and its answer still counts.
  const sent = pipeline(admitted.body, upstream).catch((error: unknown) => {
    upstream.destroy(error as Error);
    if (!response.headersSent) throw error;
  });
  await Promise.all([sent, relayed.catch((error: unknown) => sent.then(() => Promise.reject(error)))]);
}
