import { once } from "node:events";
import { Code, ConnectError, type HandlerContext, type ServiceImpl } from "@connectrpc/connect";
import { type Health, HealthCheckResponse_ServingStatus as Status } from "../gen/grpc/health/v1/health_pb.ts";
import type { Call } from "./call.ts";
import { RPCS } from "./rpcs.ts";

const SERVICES = new Set(["", ...[...RPCS.values()].map(({ method }) => method.parent.typeName)]);

/** Serving until the drain. A store that is down does not count, since reads still pass. */
export function createHealth(
  draining: AbortSignal,
  callOf: (context: HandlerContext) => Call,
): ServiceImpl<typeof Health> {
  function statusOf(service: string): Status {
    if (!SERVICES.has(service)) return Status.SERVICE_UNKNOWN;
    return draining.aborted ? Status.NOT_SERVING : Status.SERVING;
  }

  return {
    check({ service }) {
      if (!SERVICES.has(service)) throw new ConnectError("no such service", Code.NotFound);
      return { status: statusOf(service) };
    },
    async *watch({ service }, context) {
      callOf(context).allowSilence(Infinity);
      yield { status: statusOf(service) };
      if (!draining.aborted) await once(draining, "abort", { signal: context.signal });
      yield { status: statusOf(service) };
    },
  };
}
