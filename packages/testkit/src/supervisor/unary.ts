import { type Channel, envelopeOf } from "./channel.ts";
import { checked, gather } from "./limits.ts";
import { denial, failure, violation } from "./refusal.ts";
import type { Diagnostics, Inspect, Mutation, Terms } from "./types.ts";

interface Result extends Diagnostics {
  readonly decision: string;
  readonly body: Uint8Array;
  readonly hasBody: boolean;
  readonly headerMutations: readonly Mutation[];
}

/** EvaluateHttpRequest: one call with the whole body. An agent that hangs up does not cancel it. */
export function createUnaryHook(channel: Channel, { name, timeoutMs, maxPayloadBytes }: Terms): Inspect {
  return async (inbound) => {
    const { target, headers, sandboxId } = inbound;
    const sent = await gather(inbound.body, maxPayloadBytes);
    if (inbound.trailers().length > 0) throw failure("middleware_cannot_inspect");

    const evaluation = { ...envelopeOf(inbound, name), target, headers, body: sent };
    const result = await channel.call<Result>("EvaluateHttpRequest", evaluation, timeoutMs, sandboxId);
    const { metadata } = checked(result);
    if (result.decision === "DECISION_DENY") throw denial(result);
    if (result.decision !== "DECISION_ALLOW") throw violation("there is no decision");
    const body = await gather([result.hasBody ? result.body : sent], maxPayloadBytes);
    return { mutations: result.headerMutations, length: body.length, body: [body], metadata };
  };
}
