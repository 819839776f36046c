// DUPLEX: the body goes to the middleware in chunks, and only what comes back goes upstream.
import type { HookCall, HookResult } from "./hook-call.ts";
import { checked, IDLE_MS, MAX_CHUNK_BYTES } from "./limits.ts";
import { failure, Refusal, violation } from "./refusal.ts";
import type { Admitted, Inbound } from "./types.ts";

const idle = (): Refusal => failure("stream_idle_timeout");

async function sendInput(call: HookCall, { body }: Inbound): Promise<void> {
  let isReading = true;
  const stall = setTimeout(() => {
    if (isReading) call.abort(new Refusal(408, { error: "request_timeout" }));
  }, IDLE_MS).unref();
  try {
    for await (const bytes of body) {
      isReading = false;
      for (let at = 0; at < bytes.length; at += MAX_CHUNK_BYTES) {
        const data = bytes.subarray(at, at + MAX_CHUNK_BYTES);
        await call.within(IDLE_MS, idle, call.send({ inputChunk: { data } }));
      }
      if (call.isOver) return;
      isReading = true;
      stall.refresh();
    }
  } finally {
    clearTimeout(stall);
  }
}

export async function exchangeChunks(call: HookCall, inbound: Inbound): Promise<Admitted> {
  let hasInputEnded = false;
  let awaited: Promise<unknown> = Promise.resolve();
  // The middleware may be silent for as long as there is input to take.
  const hurry = (): void => void call.within(IDLE_MS, idle, awaited).catch(() => {});
  function next(): Promise<HookResult> {
    const result = call.next();
    awaited = result;
    if (hasInputEnded) hurry();
    return result;
  }

  sendInput(call, inbound).then(
    () => {
      hasInputEnded = true;
      hurry();
      return call.send({ inputEnd: { trailers: inbound.trailers() } });
    },
    (error: unknown) => call.abort(error),
  );

  const { outputStart } = await next();
  if (!outputStart) throw violation("output_start did not come first");
  const { headerMutations: mutations, outputBodyBytes: length } = outputStart;
  const metadata = {};

  async function* output(): AsyncIterable<Uint8Array> {
    let size = 0;
    let lastByte: Uint8Array | undefined;
    let result = await next();
    for (; result.outputChunk; result = await next()) {
      const { data } = result.outputChunk;
      size += data.length;
      if (data.length === 0 || data.length > MAX_CHUNK_BYTES)
        throw violation("a chunk is empty or too large");
      if (size > (length ?? Infinity)) throw violation("the output is longer than declared");
      // Upstream must not have a complete request before finish.
      if (size === length) lastByte = data.subarray(-1);
      yield lastByte ? data.subarray(0, -1) : data;
    }
    if (!result.finish || !hasInputEnded) throw violation("finish did not follow input_end");
    if (size !== (length ?? size)) throw violation("the output is shorter than declared");
    Object.assign(metadata, checked(result.finish.diagnostics).metadata);
    call.end("NORMAL");
    if (lastByte) yield lastByte;
  }

  async function* body(): AsyncIterable<Uint8Array> {
    try {
      yield* output();
    } finally {
      call.abort(violation("the output was abandoned"));
    }
  }
  return { mutations, length, body: body(), metadata };
}
