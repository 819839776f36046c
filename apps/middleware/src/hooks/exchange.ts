import { Code, ConnectError } from "@connectrpc/connect";
import { type Gate, type Log, REASONS, type Sandbox, type Verdict } from "@oked-openshell/gate";
import type { RawBody, RawRequest, RequestOptions } from "@oked-openshell/request";
import type { Budget } from "../budget.ts";
import type { HttpRequestHookEvent } from "../gen/openshell/middleware/v1/http_hooks_pb.ts";
import type { Call } from "../grpc/call.ts";
import type { NextEvent } from "../grpc/handlers.ts";
import type { Offer } from "./offer.ts";

export const HAS_TRAILERS = "the body has trailers";

export interface StreamingOptions {
  readonly gate: Gate;
  readonly log: Log;
  readonly requestOptions: RequestOptions;
  readonly memory: Budget;
  readonly disk: Budget;
  readonly maxSpooledBytes: number;
}

/** One request on its way through the streaming hook. */
export interface Exchange {
  readonly options: StreamingOptions;
  readonly call: Call;
  readonly next: NextEvent;
  readonly sandbox: Sandbox;
  readonly head: RawRequest;
  readonly offer: Offer;
}

type Event = HttpRequestHookEvent["event"];

/** The next event, which must be of one of these kinds. Undefined when the supervisor has given up. */
export async function expectEvent<Kind extends Event["case"]>(
  next: NextEvent,
  ...kinds: Kind[]
): Promise<Extract<Event, { case: Kind }> | undefined> {
  const event = (await next())?.event;
  if (!event || event.case === "sessionEnd") return undefined;
  if ((kinds as Event["case"][]).includes(event.case)) return event as Extract<Event, { case: Kind }>;
  const message = `expected ${kinds.join(" or ")}, not ${event.case ?? "an unknown event"}`;
  throw new ConnectError(message, Code.InvalidArgument);
}

export function evaluate({ options, head, sandbox, call }: Exchange, body: RawBody): Promise<Verdict> {
  return options.gate.evaluate({ request: { ...head, body }, sandbox, isAbandoned: call.isAbandoned });
}

/** For a body that we cannot take. The gate refuses the request, unless a rule passes it on its head alone. */
export function evaluateUnseen(exchange: Exchange, reason: string): Promise<Verdict> {
  exchange.options.log("body_unseen", { sandboxId: exchange.sandbox.id, reason });
  return evaluate(exchange, "unseen");
}

/** Takes back an allow that cannot be carried out. A yes that it spent stays spent. */
export function withdraw({ options, sandbox }: Exchange, verdict: Verdict, reason: string): Verdict {
  options.log("allow_withdrawn", { requestHash: verdict.requestHash, sandboxId: sandbox.id, reason });
  return { ...verdict, reasonCode: REASONS.uninspectable, receiptId: null };
}
