import { create } from "@bufbuild/protobuf";
import type { Gate, Log, Verdict } from "@oked-openshell/gate";
import {
  Decision,
  type HttpRequestResult,
  HttpRequestResultSchema,
} from "../gen/openshell/middleware/v1/supervisor_middleware_pb.ts";
import type { Handlers } from "../grpc/handlers.ts";
import { isOurPhase, metadataOf, misdirected, sandboxOf, toRequest } from "./verdicts.ts";

function toResult(verdict: Verdict): HttpRequestResult {
  const result = create(HttpRequestResultSchema);
  result.decision = verdict.reasonCode === null ? Decision.ALLOW : Decision.DENY;
  result.reasonCode = verdict.reasonCode ?? "";
  result.metadata = metadataOf(verdict);
  if (verdict.body) {
    result.body = verdict.body;
    result.hasBody = true;
  }
  return result;
}

/** EvaluateHttpRequest: the whole request in one message. */
export function createUnaryHook(gate: Gate, log: Log): Handlers["evaluate"] {
  return async ({ phase, context, target, headers, body }, call) => {
    const sandbox = sandboxOf(context, call);
    if (!target || !isOurPhase(phase)) return toResult(misdirected(phase, sandbox, log));
    const request = toRequest(target, headers, body);
    return toResult(await gate.evaluate({ request, sandbox, isAbandoned: call.isAbandoned }));
  };
}
