// DUPLEX: the body comes in chunks, and only what we send back goes upstream.
import type { Verdict } from "@oked-openshell/gate";
import {
  canonicalize,
  createBodyCollector,
  MAX_BODY_BYTES,
  requestHash,
  routeOf,
} from "@oked-openshell/request";
import type { HttpRequestHookResult } from "../gen/openshell/middleware/v1/http_hooks_pb.ts";
import { evaluate, evaluateUnseen, type Exchange, expectEvent, HAS_TRAILERS, withdraw } from "./exchange.ts";
import { noteStreamed } from "./garbage.ts";
import { type HeldBody, holdBody } from "./held-body.ts";
import { deny, finish, outputChunk, outputStart } from "./results.ts";

interface Judged {
  readonly verdict: Verdict;
  /** Bytes that were read and not held. Undefined when the input has ended. */
  readonly unheld?: Uint8Array;
}

/**
 * A push is known by its ref commands and judged by its start, so it never needs the spool. Where the
 * supervisor caps our output we take all of it first, so that no yes is spent on one that cannot go back.
 */
function streamsThrough({ head, offer, options }: Exchange): boolean {
  const route = routeOf(head, options.requestOptions);
  return route.protocol === "git" && route.service === "receive-pack" && offer.outputBytes === Infinity;
}

/** The largest body that can be held and sent back. */
export function maxBodyBytes(exchange: Exchange): number {
  return streamsThrough(exchange)
    ? Infinity
    : Math.min(exchange.offer.outputBytes, exchange.options.maxSpooledBytes);
}

/** Returns what to do after each chunk of a push: it gives the verdict as soon as there can be one. */
function watchPush(exchange: Exchange, held: HeldBody): () => Promise<Verdict | undefined> {
  const { options, head, sandbox, call } = exchange;
  let chunks = 0;
  let hasAsked = false;
  return async () => {
    if (held.size >= MAX_BODY_BYTES) return evaluate(exchange, held.soFar());
    chunks++;
    // Looking ever more seldom keeps the cost linear for commands that never end.
    if (hasAsked || (chunks > 16 && !Number.isInteger(Math.log2(chunks)))) return undefined;
    const request = { ...head, body: held.soFar() };
    hasAsked = requestHash(canonicalize(request, options.requestOptions), sandbox.id) !== undefined;
    return hasAsked
      ? options.gate.evaluateEarly({ request, sandbox, isAbandoned: call.isAbandoned })
      : undefined;
  };
}

/** Gathers input until there is a verdict. Undefined when the supervisor gives up first. */
async function judge(exchange: Exchange, held: HeldBody): Promise<Judged | undefined> {
  const afterPushChunk = streamsThrough(exchange) ? watchPush(exchange, held) : undefined;
  for (;;) {
    const event = await expectEvent(exchange.next, "inputChunk", "inputEnd");
    if (!event) return undefined;
    if (event.case === "inputEnd") {
      const hasTrailers = event.value.trailers.length > 0;
      return {
        verdict: await (hasTrailers
          ? evaluateUnseen(exchange, HAS_TRAILERS)
          : evaluate(exchange, held.end())),
      };
    }

    const { data } = event.value;
    noteStreamed(data.length);
    const kept = afterPushChunk ? data.subarray(0, MAX_BODY_BYTES - held.size) : data;
    const obstacle = await held.add(kept);
    if (obstacle) return { verdict: await evaluateUnseen(exchange, obstacle), unheld: data };
    const verdict = await afterPushChunk?.();
    if (verdict) return { verdict, unheld: data.subarray(kept.length) };
  }
}

/** Sends an allowed body back: what was held, then what is still to come. */
async function* forward(
  exchange: Exchange,
  held: HeldBody,
  { verdict, unheld }: Judged,
): AsyncIterable<HttpRequestHookResult> {
  const { chunkBytes, outputBytes, declaredBytes } = exchange.offer;
  const tooLarge = (): HttpRequestHookResult =>
    deny(withdraw(exchange, verdict, `the supervisor takes back at most ${outputBytes} bytes`));
  function* chunksOf(bytes: Uint8Array): Iterable<HttpRequestHookResult> {
    noteStreamed(bytes.length);
    for (let at = 0; at < bytes.length; at += chunkBytes)
      yield outputChunk(bytes.subarray(at, at + chunkBytes));
  }

  let size = verdict.body?.length ?? held.size + (unheld?.length ?? 0);
  if (size > outputBytes) return yield tooLarge();
  yield outputStart(unheld ? declaredBytes : size);
  for await (const bytes of verdict.body ? [verdict.body] : held.replay()) yield* chunksOf(bytes);
  held.release();

  for (let bytes = unheld; bytes;) {
    yield* chunksOf(bytes);
    const event = await expectEvent(exchange.next, "inputChunk", "inputEnd");
    if (!event) return;
    if (event.case === "inputEnd" && event.value.trailers.length > 0) {
      return yield deny(withdraw(exchange, verdict, HAS_TRAILERS));
    }
    bytes = event.case === "inputChunk" ? event.value.data : undefined;
    size += bytes?.length ?? 0;
    if (size > outputBytes) return yield tooLarge();
  }
  yield finish(verdict);
}

/** Runs the exchange from `begin` on. Nothing is sent before the verdict. */
export async function* inspectChunks(exchange: Exchange): AsyncIterable<HttpRequestHookResult> {
  const { options, head, sandbox, call } = exchange;
  const held = holdBody(createBodyCollector(head, options.requestOptions), {
    memory: options.memory.lease(sandbox.id),
    disk: options.disk.lease(sandbox.id),
    maxBytes: maxBodyBytes(exchange),
  });
  // Not a `finally`: a generator whose reader has gone is never resumed.
  call.onEnd(held.release);

  const judged = await judge(exchange, held);
  if (judged?.verdict.reasonCode === null) yield* forward(exchange, held, judged);
  else if (judged) yield deny(judged.verdict);
}
