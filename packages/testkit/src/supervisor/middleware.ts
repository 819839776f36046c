// Registers a middleware as the gateway does: Describe, the checks on its manifest, ValidateConfig.
import { audienceOf, type Channel, openChannel, PRE_CREDENTIALS } from "./channel.ts";
import { MAX_PAYLOAD_BYTES } from "./limits.ts";
import { createStreamingHook } from "./streaming.ts";
import type { Generation, Inspect, Registration, Terms } from "./types.ts";
import { createUnaryHook } from "./unary.ts";

export const CONTRACT = "openshell.supervisor-middleware.contract";
export const HTTP_HOOKS = "openshell.supervisor-middleware.http-hooks";
export const HTTP_REQUEST = "SUPERVISOR_MIDDLEWARE_OPERATION_HTTP_REQUEST";
const SET_UP_MS = 30_000;

interface Manifest {
  readonly expectedAudience: string;
  readonly bindings: readonly {
    readonly operation: string;
    readonly phase: string;
    readonly maxPayloadBytes: number;
    readonly requestTimeout: { seconds: number; nanos: number } | null;
  }[];
  readonly extension: {
    readonly protocolVersion: { major: number } | null;
    readonly implementationName: string;
    readonly implementationVersion: string;
    readonly supportedCapabilities: readonly string[];
    readonly requiredCapabilities: readonly string[];
  } | null;
}

export interface Middleware {
  /** The one that negotiation chose. */
  readonly generation: Generation;
  readonly inspect: Inspect;
  close(): void;
}

function insist(holds: unknown, fault: string): asserts holds {
  if (!holds) throw new Error(`The gateway would not start: ${fault}.`);
}

const isUnique = (items: readonly string[]): boolean => new Set(items).size === items.length;

function agreeOnHook({ extension }: Manifest, ours: readonly string[]): Generation {
  insist(extension, "the manifest has no extension");
  const { supportedCapabilities: supported, requiredCapabilities: required } = extension;
  insist(extension.protocolVersion?.major === 1, "the protocol's major version differs");
  for (const text of [extension.implementationName, extension.implementationVersion]) {
    insist(
      text && Buffer.byteLength(text) <= 128,
      "the implementation's name or version is not 1 to 128 bytes",
    );
  }
  for (const list of [supported, required]) {
    const isWellFormed = list.every((capability) => /^openshell(\.[a-z0-9-]+){2,}$/.test(capability));
    insist(isWellFormed && isUnique(list), "a capability is malformed or repeated");
  }
  const isMet = supported.includes(CONTRACT) && required.every((capability) => ours.includes(capability));
  insist(isMet, "a required capability is unmet");
  return required.includes(HTTP_HOOKS) ? "streaming" : "unary";
}

function agreeOnTerms({ bindings }: Manifest, registered: Terms): Terms {
  insist(isUnique(bindings.map(({ operation }) => operation)), "a binding is repeated");
  for (const { operation, phase, maxPayloadBytes } of bindings) {
    const expected = operation.endsWith("_HTTP_RESPONSE") ? "_PRE_RETURN" : PRE_CREDENTIALS;
    insist(!operation.endsWith("_UNSPECIFIED") && phase.endsWith(expected), "a binding has the wrong phase");
    const fits = maxPayloadBytes >= registered.maxPayloadBytes && maxPayloadBytes <= MAX_PAYLOAD_BYTES;
    insist(fits, "a binding's limit is over 4 MiB or below the registered one");
  }
  const binding = bindings.find(({ operation }) => operation === HTTP_REQUEST);
  insist(binding, "there is no request binding");
  if (!binding.requestTimeout) return registered;
  const askedMs = binding.requestTimeout.seconds * 1000 + binding.requestTimeout.nanos / 1e6;
  insist(askedMs >= 10 && askedMs <= 30_000, "the request timeout is not 10 ms to 30 s");
  return { ...registered, timeoutMs: Math.min(askedMs, registered.timeoutMs) };
}

async function negotiate(
  channel: Channel,
  registered: Terms,
  registration: Registration,
): Promise<Middleware> {
  const isOld = registration.generation === "unary";
  const gateway = {
    protocolVersion: { major: 1, minor: 0 },
    implementationName: "openshell/gateway",
    implementationVersion: isOld ? "0.1.6" : "0.1.10",
    supportedCapabilities: isOld ? [CONTRACT] : [CONTRACT, HTTP_HOOKS],
    requiredCapabilities: [CONTRACT],
  };
  const manifest = await channel.call<Manifest>("Describe", { gateway }, SET_UP_MS);
  const generation = agreeOnHook(manifest, gateway.supportedCapabilities);
  const terms = agreeOnTerms(manifest, registered);
  const audiences = ["", audienceOf(terms.name)];
  insist(!registration.gatewayKey || audiences.includes(manifest.expectedAudience), "the audience differs");

  const config = { config: {}, middlewareName: terms.name };
  const { valid, reason } = await channel.call<{ valid: boolean; reason: string }>(
    "ValidateConfig",
    config,
    SET_UP_MS,
  );
  insist(valid, `the policy is refused (${reason})`);
  const createHook = generation === "unary" ? createUnaryHook : createStreamingHook;
  return { generation, inspect: createHook(channel, terms), close: () => channel.close() };
}

export async function registerMiddleware(port: number, registration: Registration): Promise<Middleware> {
  const { name = "oked-approval", timeoutMs = 2000, maxPayloadBytes = MAX_PAYLOAD_BYTES } = registration;
  const channel = openChannel(port, name, registration);
  try {
    return await negotiate(channel, { name, timeoutMs, maxPayloadBytes }, registration);
  } catch (error) {
    channel.close();
    throw error;
  }
}
