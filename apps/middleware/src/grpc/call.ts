import { constants, type ServerHttp2Stream } from "node:http2";
import type { Lease } from "../budget.ts";
import { createFrameReader, type FrameReader } from "./frames.ts";

/** What a handler knows of the call that it serves, by either path. */
export interface Call {
  /** Throws unless the caller's token, if tokens are checked, is this sandbox's. */
  assertSandbox(id: string): void;
  /** True once the caller has hung up or its deadline has passed. */
  readonly isAbandoned: () => boolean;
  /** Ends the call if no message goes either way for this long. */
  allowSilence(ms: number): void;
  /** Runs when the call has ended in any way, at once if it already has. */
  onEnd(listener: () => void): void;
}

/** A call as the transport sees it. */
export interface OpenCall extends Call {
  readonly stream: ServerHttp2Stream;
  readonly frames: FrameReader;
  /** Says that a message has gone either way. */
  progress(): void;
}

export interface CallOptions {
  readonly lease: Lease;
  readonly maxMessageBytes: number;
  readonly stallMs: number;
  /** From the `grpc-timeout` header. */
  readonly timeoutMs: number | undefined;
  readonly assertSandbox: (id: string) => void;
}

export function openCall(stream: ServerHttp2Stream, options: CallOptions): OpenCall {
  const deadline = options.timeoutMs === undefined ? undefined : performance.now() + options.timeoutMs;
  let silence: NodeJS.Timeout | undefined = setTimeout(cutOff, options.stallMs, stream);
  const progress = (): void => void silence?.refresh();
  const frames = createFrameReader(stream, options);

  function allowSilence(ms: number): void {
    clearTimeout(silence);
    silence = ms === Infinity || stream.destroyed ? undefined : setTimeout(cutOff, ms, stream);
  }

  stream.on("close", () => allowSilence(Infinity));
  return {
    stream,
    frames,
    progress,
    allowSilence,
    assertSandbox: options.assertSandbox,
    isAbandoned: () => isGone(stream) || (deadline !== undefined && performance.now() >= deadline),
    onEnd: (listener) => (stream.destroyed ? listener() : void stream.on("close", listener)),
  };
}

/** The call's next frame, or undefined after its last. */
export async function nextFrame(call: OpenCall): Promise<Buffer | undefined> {
  await call.frames.gather(1);
  call.progress();
  return call.frames.shift();
}

export function isGone(stream: ServerHttp2Stream): boolean {
  return stream.closed || stream.destroyed;
}

/** Closing alone would wait for a caller that does not read. */
function cutOff(stream: ServerHttp2Stream): void {
  stream.close(stream.sentTrailers ? constants.NGHTTP2_NO_ERROR : constants.NGHTTP2_CANCEL);
  stream.destroy();
}
