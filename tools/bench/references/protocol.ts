// The middleware protocol as proto-loader reads it, for the baseline and for the load that we send.
import { loadSync, type ServiceDefinition } from "@grpc/proto-loader";

export const PENDING = "oked_approval_pending_retry_same_request_every_60s_up_to_10m";

export interface Services {
  readonly unary: ServiceDefinition;
  readonly streaming: ServiceDefinition;
}

export function loadServices(protoFolder: string): Services {
  const files = ["supervisor_middleware", "http_hooks"].map(
    (name) => `openshell/middleware/v1/${name}.proto`,
  );
  const all = loadSync(files, { includeDirs: [protoFolder], longs: Number, defaults: true });
  return {
    unary: all["openshell.middleware.v1.SupervisorMiddleware"] as ServiceDefinition,
    streaming: all["openshell.middleware.v1.HttpHooks"] as ServiceDefinition,
  };
}
