// OpenShell's own limits, and the checks on what a middleware answers.
import { failure, noCapacity, violation } from "./refusal.ts";
import type { Chunks, Diagnostics, Generation } from "./types.ts";

const KIB = 1024;
export const MAX_PAYLOAD_BYTES = 4096 * KIB;
export const MAX_MESSAGE_BYTES = 4608 * KIB;
export const MAX_CHUNK_BYTES = 64 * KIB;
export const MAX_HEADERS = 128;
export const IDLE_MS = 30_000;

const CAPACITY = { unary: { running: 32, waiting: 64 }, streaming: { running: 256, waiting: 0 } };

const bytesOf = (value: unknown): number => Buffer.byteLength(JSON.stringify(value));

export function checked(diagnostics: Diagnostics | null): Diagnostics {
  const { reason = "", reasonCode = "", findings = [], metadata = {} } = diagnostics ?? {};
  if (!/^([a-z][a-z0-9_]{0,63})?$/.test(reasonCode)) throw violation("the reason code is malformed");
  const isOver =
    Buffer.byteLength(reason) > 4 * KIB ||
    findings.length > 32 ||
    findings.some((finding) => bytesOf(finding) > 4 * KIB) ||
    Object.keys(metadata).length > 64 ||
    bytesOf(metadata) > 32 * KIB;
  if (isOver) throw violation("the diagnostics are over a limit");
  return { reason, reasonCode, findings, metadata };
}

export async function gather(body: Chunks, maxBytes: number): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body) {
    size += chunk.length;
    if (size > maxBytes) throw failure("body_over_limit");
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** Runs one sandbox's evaluations, so many at a time. */
export function createQueue(generation: Generation): <T>(evaluate: () => Promise<T>) => Promise<T> {
  const capacity = CAPACITY[generation];
  const waiting: (() => void)[] = [];
  let running = 0;
  return async (evaluate) => {
    if (running < capacity.running) running++;
    else if (waiting.length < capacity.waiting) await new Promise<void>((resolve) => waiting.push(resolve));
    else throw noCapacity();
    try {
      return await evaluate();
    } finally {
      const next = waiting.shift();
      if (next) next();
      else running--;
    }
  };
}
