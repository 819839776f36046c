import type { Verdict } from "@oked-openshell/gate";
import type { HttpRequestHookResult } from "../gen/openshell/middleware/v1/http_hooks_pb.ts";
import type { Handlers } from "../grpc/handlers.ts";
import { inspectChunks, maxBodyBytes } from "./duplex.ts";
import { evaluate, evaluateUnseen, type Exchange, expectEvent } from "./exchange.ts";
import { HAS_TRAILERS, type StreamingOptions, withdraw } from "./exchange.ts";
import { chooseMode, offerOf } from "./offer.ts";
import { allowWholeBody, askForChunks, askForWholeBody, decideOnHead, deny } from "./results.ts";
import { isOurPhase, misdirected, sandboxOf, toRequest } from "./verdicts.ts";

const NO_BYTES = new Uint8Array();
/** The supervisor may take this long to gather a whole body, and is silent meanwhile. */
const WHOLE_BODY_MS = 120_000;
/** The supervisor's own timers fire first, since it can tell the agent why. */
const GRACE_MS = 1000;

/** An allow whose replacement body cannot be sent back must not let the original through. */
function withinLimit(exchange: Exchange, verdict: Verdict, maxBytes: number): Verdict {
  if (!verdict.body || verdict.body.length <= maxBytes) return verdict;
  return withdraw(exchange, verdict, `the supervisor takes back at most ${maxBytes} bytes`);
}

async function inspectWhole(exchange: Exchange): Promise<HttpRequestHookResult | undefined> {
  const event = await expectEvent(exchange.next, "wholeBody");
  if (!event) return undefined;
  const { data, trailers } = event.value;
  const verdict = await (trailers.length > 0
    ? evaluateUnseen(exchange, HAS_TRAILERS)
    : evaluate(exchange, data));
  const final = withinLimit(
    exchange,
    verdict,
    Math.min(exchange.offer.wholeBytes, exchange.offer.outputBytes),
  );
  return final.reasonCode === null ? allowWholeBody(final) : deny(final);
}

/** Why the body cannot be had, if the preflight already shows it. */
function obstacleTo(mode: ReturnType<typeof chooseMode>, exchange: Exchange): string | undefined {
  if (!mode) return "the supervisor offers no way to read the body";
  if (mode === "whole") return undefined;
  const maxBytes = maxBodyBytes(exchange);
  return (exchange.offer.declaredBytes ?? 0) > maxBytes
    ? `the body is larger than ${maxBytes} bytes`
    : undefined;
}

/** EvaluateHttpRequestHook: the head first, and the body only if it can matter. */
export function createStreamingHook(options: StreamingOptions): Handlers["hook"] {
  return async function* (next, call) {
    const preflight = (await expectEvent(next, "preflight"))?.value;
    if (!preflight) return;
    const { phase, context, request } = preflight;
    const sandbox = sandboxOf(context, call);
    if (!request?.target || !isOurPhase(phase)) return yield deny(misdirected(phase, sandbox, options.log));

    const head = toRequest(
      request.target,
      request.headers,
      preflight.declaredBodyBytes === 0n ? NO_BYTES : "unseen",
    );
    const early = await options.gate.evaluateEarly({ request: head, sandbox, isAbandoned: call.isAbandoned });
    if (early) return yield decideOnHead(early);

    const offer = offerOf(preflight);
    const opened: Exchange = { options, call, next, sandbox, head, offer };
    const mode = chooseMode(offer);
    if (!mode && offer.declaredBytes === 0) {
      return yield decideOnHead(withinLimit(opened, await evaluate(opened, NO_BYTES), 0));
    }
    const obstacle = obstacleTo(mode, opened);
    if (obstacle) return yield decideOnHead(await evaluateUnseen(opened, obstacle));

    call.allowSilence((mode === "whole" ? WHOLE_BODY_MS : offer.idleMs) + GRACE_MS);
    yield mode === "whole" ? askForWholeBody(offer.wholeBytes) : askForChunks();
    const headers = (await expectEvent(next, "begin"))?.value.headers;
    if (!headers) return;

    // Other middleware may have changed the headers since the preflight. These are the ones that go upstream.
    const exchange = headers.length > 0 ? { ...opened, head: { ...head, headers } } : opened;
    if (mode === "duplex") return yield* inspectChunks(exchange);
    const result = await inspectWhole(exchange);
    if (result) yield result;
  };
}
