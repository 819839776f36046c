import type { DescMethod } from "@bufbuild/protobuf";
import { Health } from "../gen/grpc/health/v1/health_pb.ts";
import { HttpHooks } from "../gen/openshell/middleware/v1/http_hooks_pb.ts";
import { SupervisorMiddleware } from "../gen/openshell/middleware/v1/supervisor_middleware_pb.ts";

export type CallerKind = "gateway" | "supervisor";

export interface Rpc {
  readonly method: DescMethod;
  /** Who may call when tokens are checked. Probes hold no token, and health tells them only up or down. */
  readonly callers: readonly CallerKind[] | "anyone";
  /** Its messages hold an agent's request. */
  readonly carriesRequests?: true;
}

const ALL: readonly Rpc[] = [
  { method: SupervisorMiddleware.method.describe, callers: ["gateway", "supervisor"] },
  { method: SupervisorMiddleware.method.validateConfig, callers: ["gateway"] },
  { method: SupervisorMiddleware.method.evaluateHttpRequest, callers: ["supervisor"], carriesRequests: true },
  { method: HttpHooks.method.evaluateHttpRequestHook, callers: ["supervisor"], carriesRequests: true },
  { method: Health.method.check, callers: "anyone" },
  { method: Health.method.watch, callers: "anyone" },
];

/** By exact path. Any other spelling reaches no handler, so none can pass by its check. */
export const RPCS: ReadonlyMap<string, Rpc> = new Map(
  ALL.map((rpc) => [`/${rpc.method.parent.typeName}/${rpc.method.name}`, rpc]),
);
