import { type Channel, envelopeOf } from "./channel.ts";
import { exchangeChunks } from "./duplex.ts";
import { withoutPlaceholders } from "./headers.ts";
import { createHookCall, type HookCall, type HookResult } from "./hook-call.ts";
import { checked, gather, IDLE_MS, MAX_CHUNK_BYTES, MAX_PAYLOAD_BYTES } from "./limits.ts";
import { failure, violation } from "./refusal.ts";
import type { Admitted, Inbound, Inspect, Terms } from "./types.ts";

const WHOLE_BODY = "HTTP_BODY_MODE_WHOLE_BODY";
const DUPLEX = "HTTP_BODY_MODE_DUPLEX";

function modesFor({ headers, declaredBytes = 0 }: Inbound, maxWholeBytes: number): [string[], string] {
  const isEncoded = headers.some(
    ({ name, value }) => name === "content-encoding" && value.toLowerCase() !== "identity",
  );
  if (isEncoded) return [[], "ENCODED"];
  return [declaredBytes > maxWholeBytes ? [DUPLEX] : [WHOLE_BODY, DUPLEX], "OVER_LIMIT"];
}

async function gathered(admitted: Admitted): Promise<Admitted> {
  const body = await gather(admitted.body, MAX_PAYLOAD_BYTES);
  return { ...admitted, length: body.length, body: [body] };
}

/** HttpHooks: one stream for each request, its head first. */
export function createStreamingHook(channel: Channel, { name, timeoutMs, maxPayloadBytes }: Terms): Inspect {
  function ask(call: HookCall, event: object): Promise<HookResult> {
    void call.send(event);
    return call.within(timeoutMs, () => failure("middleware_timeout"), call.next());
  }

  async function exchangeWhole(call: HookCall, inbound: Inbound, maxBytes: number): Promise<Admitted> {
    if (maxBytes < 1 || maxBytes > maxPayloadBytes) throw violation("max_body_bytes is out of range");
    const data = await gather(inbound.body, maxBytes);
    const { wholeBodyResult: result } = await ask(call, {
      wholeBody: { data, trailers: inbound.trailers() },
    });
    if (!result?.unchanged && !result?.replacement) throw violation("there is no whole_body_result");
    const { metadata } = checked(result.diagnostics);
    const body = await gather([result.replacement ?? data], maxBytes);
    call.end("NORMAL");
    return { mutations: result.headerMutations, length: body.length, body: [body], metadata };
  }

  async function exchange(call: HookCall, inbound: Inbound): Promise<Admitted> {
    const { target, declaredBytes, buffered } = inbound;
    const headers = withoutPlaceholders(inbound.headers);
    const [permitted, why] = modesFor(inbound, maxPayloadBytes);
    const preflight = {
      ...envelopeOf(inbound, name),
      request: { target, headers },
      permittedBodyModes: permitted,
      unavailableBodyModes: [WHOLE_BODY, DUPLEX]
        .filter((mode) => !permitted.includes(mode))
        .map((mode) => ({ mode, reason: `HTTP_BODY_UNAVAILABLE_REASON_${why}` })),
      limits: {
        maxChunkBytes: MAX_CHUNK_BYTES,
        maxWholeBodyBytes: maxPayloadBytes,
        idleTimeout: { seconds: IDLE_MS / 1000 },
        maxOutputBodyBytes: buffered ? MAX_PAYLOAD_BYTES : undefined,
      },
      declaredBodyBytes: declaredBytes,
    };
    const { preflightResult: result } = await ask(call, { preflight });
    if (!result) throw violation("there is no preflight_result");
    const { metadata } = checked(result.diagnostics);
    if (result.continueWithoutBody) {
      call.end("NORMAL");
      return { mutations: result.headerMutations, length: declaredBytes, body: inbound.body, metadata };
    }

    const { wholeBody, duplex } = result.inspect ?? {};
    if (!(wholeBody ?? duplex) || !permitted.includes(wholeBody ? WHOLE_BODY : DUPLEX)) {
      throw violation("the body mode was not offered");
    }
    void call.send({ begin: { headers } });
    const admitted = await (wholeBody
      ? exchangeWhole(call, inbound, wholeBody.maxBodyBytes)
      : exchangeChunks(call, inbound));
    const all = { ...admitted, mutations: [...result.headerMutations, ...admitted.mutations] };
    return buffered ? gathered(all) : all;
  }

  return async (inbound) => {
    const call = createHookCall(await channel.openHook<HookResult>(inbound.sandboxId));
    inbound.signal?.addEventListener("abort", () => call.abort(inbound.signal?.reason));
    try {
      return await exchange(call, inbound);
    } catch (error) {
      call.abort(error);
      throw error;
    }
  };
}
