import type { ServiceImpl } from "@connectrpc/connect";
import type {
  HttpRequestHookEvent,
  HttpRequestHookResult,
} from "../gen/openshell/middleware/v1/http_hooks_pb.ts";
import type {
  HttpRequestEvaluation,
  HttpRequestResult,
  SupervisorMiddleware,
} from "../gen/openshell/middleware/v1/supervisor_middleware_pb.ts";
import type { Call } from "./call.ts";

/** The caller's next event, or undefined after its last. */
export type NextEvent = () => Promise<HttpRequestHookEvent | undefined>;

/** What each RPC does, whichever path brought it. */
export interface Handlers extends Omit<ServiceImpl<typeof SupervisorMiddleware>, "evaluateHttpRequest"> {
  readonly evaluate: (request: HttpRequestEvaluation, call: Call) => Promise<HttpRequestResult>;
  readonly hook: (next: NextEvent, call: Call) => AsyncIterable<HttpRequestHookResult>;
}
