import { createHash } from "node:crypto";
import { takesMultipart } from "./body.ts";
import { asBuffer } from "./bytes.ts";
import { withLowerCaseNames } from "./headers.ts";
import { MAX_BODY_BYTES } from "./limits.ts";
import { boundaryOf, createMultipartSplitter } from "./multipart.ts";
import { routeOf } from "./route.ts";
import type { PartialBody, RawBody, RequestHead, RequestOptions } from "./types.ts";

export interface BodyCollector {
  add(chunk: Uint8Array): void;
  /** The start of a body that has not ended. It copies nothing. */
  soFar(): PartialBody;
  /** Call it once, after the last chunk. */
  end(): RawBody;
}

interface Digester {
  add(chunk: Buffer): void;
  end(): string;
}

/**
 * Keeps the start of a streaming body and hashes the rest, to the digest that the whole would have.
 * It does not keep the rest, and sets no limit on its length.
 *
 * @example
 * const collector = createBodyCollector(head);
 * for await (const chunk of stream) collector.add(chunk);
 * const request = canonicalize({ ...head, body: collector.end() });
 */
export function createBodyCollector(head: RequestHead, options?: RequestOptions): BodyCollector {
  let kept = Buffer.alloc(0);
  let size = 0;
  let digester: Digester | undefined;
  const start = (): Buffer => kept.subarray(0, size);

  /** One growing buffer, so that a body sent a byte at a time holds no more memory than any other. */
  function keep(chunk: Buffer): void {
    const needed = Math.min(size + chunk.length, MAX_BODY_BYTES);
    if (needed > kept.length) {
      const earlier = start();
      kept = Buffer.allocUnsafe(Math.min(Math.max(needed, 4 * kept.length), MAX_BODY_BYTES));
      earlier.copy(kept);
    }
    chunk.copy(kept, size);
  }

  return {
    add(bytes) {
      const chunk = asBuffer(bytes);
      if (!digester && size + chunk.length > MAX_BODY_BYTES) {
        digester = createDigester(head, options);
        digester.add(start());
      }
      if (size < MAX_BODY_BYTES) keep(chunk);
      digester?.add(chunk);
      size += chunk.length;
    },
    soFar: () => ({ start: start() }),
    end: () => (digester ? { start: start(), whole: { size, digest: digester.end() } } : start()),
  };
}

/** Only the end shows whether a multipart body is well formed, so the raw hash runs beside it. */
function createDigester(head: RequestHead, options: RequestOptions | undefined): Digester {
  const raw = createHash("sha256");
  const boundary = takesMultipart(routeOf(head, options))
    ? boundaryOf(withLowerCaseNames(head.headers))
    : undefined;
  const splitter = boundary === undefined ? undefined : createMultipartSplitter(boundary);
  return {
    add(chunk) {
      raw.update(chunk);
      splitter?.add(chunk);
    },
    end: () => splitter?.end()?.digest ?? raw.digest("hex"),
  };
}
