// gRPC's framing: a flag byte, a four-byte length, and the message.
import type { Readable } from "node:stream";
import { Code, ConnectError } from "@connectrpc/connect";
import type { Lease } from "../budget.ts";
import { WINDOW_BYTES } from "../limits.ts";

export const PREFIX_BYTES = 5;
/** About what an open call costs before it holds a message. Charging it bounds the number of calls. */
export const CALL_BYTES = 16 * 1024;
/** Reading pauses when this much waits for the handler. Each frame counts for at least a KiB. */
const BACKLOG_BYTES = 256 * 1024;
const NOTHING: Buffer = Buffer.alloc(0);

export interface FrameReader {
  /** Waits until this many frames are ready, or no more will come. */
  gather(count: 1 | 2): Promise<void> | undefined;
  /** A gathered frame with its prefix, or undefined after the last. Throws a `ConnectError` at a bad end. */
  shift(): Buffer | undefined;
  /** Drops all that has come and is yet to come. */
  discard(): void;
}

export function noRoom(): ConnectError {
  return new ConnectError("too much is in flight from this caller", Code.ResourceExhausted);
}

export function toFrame(message: Uint8Array): Buffer {
  const frame = Buffer.allocUnsafe(PREFIX_BYTES + message.length);
  frame[0] = 0;
  frame.writeUInt32BE(message.length, 1);
  frame.set(message, PREFIX_BYTES);
  return frame;
}

function weightOf(frame: Buffer): number {
  return Math.max(frame.length, 1024);
}

/**
 * Splits a stream into frames, and charges what it holds to the lease. A frame that came in one piece is
 * not copied, and any other is copied once.
 */
export function createFrameReader(
  stream: Readable,
  { lease, maxMessageBytes }: { readonly lease: Lease; readonly maxMessageBytes: number },
): FrameReader {
  const ready: Buffer[] = [];
  let backlog = 0;
  let largest = 0;
  /** The start of a prefix, or a frame of which `filled` bytes have come. */
  let partial = NOTHING;
  let filled = 0;
  let outcome: "open" | "ended" | ConnectError = "open";
  let wake: (() => void) | undefined;
  let wanted = 1;

  function rouse(): void {
    wake?.();
    wake = undefined;
  }

  function finish(how: "ended" | ConnectError): void {
    if (outcome === "open") outcome = how;
    partial = NOTHING;
    rouse();
  }

  function deliver(frame: Buffer): void {
    ready.push(frame);
    backlog += weightOf(frame);
    if (ready.length >= wanted) rouse();
  }

  /** Takes one frame, or the start of one, and returns the rest. */
  function take(chunk: Buffer): Buffer {
    if (filled > 0) {
      const copied = chunk.copy(partial, filled);
      filled += copied;
      if (filled < partial.length) return NOTHING;
      deliver(partial);
      partial = NOTHING;
      filled = 0;
      return chunk.subarray(copied);
    }

    const bytes = partial === NOTHING ? chunk : Buffer.concat([partial, chunk]);
    partial = bytes.length < PREFIX_BYTES ? bytes : NOTHING;
    if (partial !== NOTHING) return NOTHING;

    const length = bytes.readUInt32BE(1);
    const size = PREFIX_BYTES + length;
    largest = Math.max(largest, size);
    if (length > maxMessageBytes) {
      finish(new ConnectError(`a message may have at most ${maxMessageBytes} bytes`, Code.ResourceExhausted));
    } else if (!lease.growTo(CALL_BYTES + largest)) {
      finish(noRoom());
    } else if (size === bytes.length) {
      deliver(bytes);
    } else if (size < bytes.length) {
      deliver(bytes.subarray(0, size));
      return bytes.subarray(size);
    } else {
      partial = Buffer.allocUnsafe(size);
      filled = bytes.copy(partial);
    }
    return NOTHING;
  }

  stream.on("data", (chunk: Buffer) => {
    while (chunk.length > 0 && outcome === "open") chunk = take(chunk);
    if (outcome !== "open" || backlog < BACKLOG_BYTES || ready.length < 2) return;
    // A paused stream still takes in what the caller's window allows.
    if (lease.growTo(CALL_BYTES + largest + backlog + WINDOW_BYTES)) stream.pause();
    else finish(noRoom());
  });
  stream.on("end", () => {
    finish(partial === NOTHING ? "ended" : new ConnectError("the last message is cut short", Code.Internal));
  });
  stream.on("close", () => {
    if (outcome === "open") finish(new ConnectError("the caller hung up", Code.Canceled));
  });

  return {
    gather(count) {
      if (ready.length >= count || outcome !== "open") return undefined;
      if (stream.isPaused()) stream.resume();
      wanted = count;
      return new Promise((resolve) => (wake = resolve));
    },
    shift() {
      const frame = ready.shift();
      if (frame) backlog -= weightOf(frame);
      else if (outcome instanceof ConnectError) throw outcome;
      return frame;
    },
    discard() {
      ready.length = 0;
      finish("ended");
      if (stream.isPaused()) stream.resume();
    },
  };
}
