import { durationMs } from "@bufbuild/protobuf/wkt";
import { MAX_BODY_BYTES } from "@oked-openshell/request";
import { HttpBodyMode, type HttpRequestHookPreflight } from "../gen/openshell/middleware/v1/http_hooks_pb.ts";

/** OpenShell's chunk size and idle time, for a preflight that states none. */
const CHUNK_BYTES = 64 * 1024;
const IDLE_MS = 30_000;
/** A caller cannot ask to be waited for longer than this. */
const MAX_IDLE_MS = 300_000;

/** How a supervisor is willing to show us a body. */
export interface Offer {
  /** Undefined for a chunked body. */
  readonly declaredBytes: number | undefined;
  /** Zero when the body cannot be had whole. */
  readonly wholeBytes: number;
  readonly duplex: boolean;
  readonly chunkBytes: number;
  /** The most that we may send back. Finite where the supervisor buffers it. */
  readonly outputBytes: number;
  readonly idleMs: number;
}

export function offerOf({
  permittedBodyModes: modes,
  limits,
  declaredBodyBytes,
}: HttpRequestHookPreflight): Offer {
  const outputBytes = Number(limits?.maxOutputBodyBytes ?? Infinity);
  const wholeBytes = Math.min(Number(limits?.maxWholeBodyBytes ?? 0), MAX_BODY_BYTES);
  const idleMs = limits?.idleTimeout ? durationMs(limits.idleTimeout) : 0;
  return {
    declaredBytes: declaredBodyBytes === undefined ? undefined : Number(declaredBodyBytes),
    wholeBytes: modes.includes(HttpBodyMode.WHOLE_BODY) ? wholeBytes : 0,
    duplex: modes.includes(HttpBodyMode.DUPLEX),
    chunkBytes: Math.min(Number(limits?.maxChunkBytes || CHUNK_BYTES), CHUNK_BYTES),
    outputBytes,
    idleMs: idleMs > 0 ? Math.min(idleMs, MAX_IDLE_MS) : IDLE_MS,
  };
}

/** A chunked body that outgrows WHOLE_BODY fails, so it is taken whole only when it cannot be streamed. */
export function chooseMode({ declaredBytes, wholeBytes, duplex }: Offer): "whole" | "duplex" | undefined {
  if (wholeBytes > 0 && (declaredBytes === undefined ? !duplex : declaredBytes <= wholeBytes)) return "whole";
  return duplex ? "duplex" : undefined;
}
