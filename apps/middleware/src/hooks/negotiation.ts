import { Code, ConnectError } from "@connectrpc/connect";
import { audienceOf, MAX_PAYLOAD_BYTES, type Settings } from "../config/index.ts";
import type { PeerMetadata } from "../gen/openshell/extension/v1/extension_pb.ts";
import { SupervisorMiddlewarePhase } from "../gen/openshell/middleware/v1/common_pb.ts";
import { SupervisorMiddlewareOperation } from "../gen/openshell/middleware/v1/supervisor_middleware_pb.ts";
import type { Handlers } from "../grpc/handlers.ts";
import type { WriteLog } from "../ops/logger.ts";
import { PRODUCT, VERSION } from "../version.ts";
import { bounded } from "./verdicts.ts";

const MAX_LOGGED_KEYS = 20;
const PROTOCOL = { major: 1, minor: 0 };
const CONTRACT = "openshell.supervisor-middleware.contract";
/** Requiring this selects the streaming hook. Supporting it alone keeps the unary one. */
const HTTP_HOOKS = "openshell.supervisor-middleware.http-hooks";

function problemWith(caller: PeerMetadata, supported: readonly string[]): string | undefined {
  const major = caller.protocolVersion?.major;
  if (major !== PROTOCOL.major) {
    return `the caller speaks protocol ${major ?? "of no version"}, and ${PRODUCT} speaks ${PROTOCOL.major}`;
  }
  const unmet = caller.requiredCapabilities.filter((capability) => !supported.includes(capability));
  return unmet.length > 0
    ? bounded(`the caller requires ${unmet.join(", ")}, which is not offered`)
    : undefined;
}

/** What a gateway or a supervisor asks before it sends us requests. */
export function createNegotiation(
  settings: Settings,
  log: WriteLog,
): Pick<Handlers, "describe" | "validateConfig"> {
  const { name, http_hooks: choice } = settings;
  const supported = choice === "never" ? [CONTRACT] : [CONTRACT, HTTP_HOOKS];

  return {
    describe({ gateway: caller }) {
      const problem = caller && problemWith(caller, supported);
      const known = caller ? [...caller.supportedCapabilities, ...caller.requiredCapabilities] : [];
      const streams = choice === "always" || (choice === "auto" && known.includes(HTTP_HOOKS));
      log("describe", {
        gatewayVersion: caller ? bounded(caller.implementationVersion) : null,
        problem: problem ?? null,
        httpHooks: streams,
      });
      if (problem) throw new ConnectError(problem, Code.FailedPrecondition);
      return {
        name,
        serviceVersion: VERSION,
        expectedAudience: settings.gateway_auth ? audienceOf(settings) : "",
        bindings: [
          {
            operation: SupervisorMiddlewareOperation.HTTP_REQUEST,
            phase: SupervisorMiddlewarePhase.PRE_CREDENTIALS,
            maxPayloadBytes: BigInt(MAX_PAYLOAD_BYTES),
          },
        ],
        extension: {
          protocolVersion: PROTOCOL,
          implementationName: PRODUCT,
          implementationVersion: VERSION,
          supportedCapabilities: supported,
          requiredCapabilities: streams ? [CONTRACT, HTTP_HOOKS] : [CONTRACT],
        },
      };
    },

    validateConfig({ config = {}, middlewareName }) {
      const keys = Object.keys(config);
      log("validate_config", {
        middlewareName: bounded(middlewareName),
        configKeys: keys.slice(0, MAX_LOGGED_KEYS).map(bounded),
      });
      if (keys.length === 0) return { valid: true };
      const reason = `${name} takes no config in a policy (found ${bounded(keys.join(", "))}). Its settings belong in oked-openshell.yaml.`;
      return { valid: false, reason };
    },
  };
}
