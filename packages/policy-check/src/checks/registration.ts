// The gateway's entry for the gate, against the gate's config.
import { isIP } from "node:net";
import { NAMES_OF_THE_HOST, isEveryInterface, isLoopback } from "../addresses.ts";
import { type Finding, createFinding } from "../findings.ts";
import {
  type Gateway,
  MAX_PAYLOAD_BYTES,
  REQUEST_BINDING,
  type Registration,
  addressOf,
} from "../gateway.ts";
import type { Gate } from "../types.ts";

/** Each is the key at fault, the consequence and the fix. */
type Fault = [string, string, string];

/** Tokens travel over https only, so a gate that checks them in plain text needs a proxy, at another address. */
function isBehindProxy(entry: Registration, { auth, tls, listen }: Gate): boolean {
  const { host, port } = addressOf(entry);
  const isItself = port === listen.port && (host === listen.host || isLoopback(host));
  return auth !== undefined && !tls && !isItself;
}

function transportFault(entry: Registration, gate: Gate | undefined): Fault | undefined {
  const { isHttps } = addressOf(entry);
  if (!isHttps && (gate?.tls || gate?.auth)) {
    const consequence = `The endpoint is plain http and the gate has ${gate.tls ? "tls" : "gateway_auth"}, so every call fails.`;
    return ["grpc_endpoint", consequence, "Use an https:// endpoint, without allow_insecure_transport."];
  }
  if (isHttps && gate && !gate.tls && !isBehindProxy(entry, gate)) {
    const otherwise = gate.auth
      ? "name its TLS proxy here"
      : 'use http:// with "allow_insecure_transport = true"';
    const fix = `Set tls in the config of the gate, or ${otherwise}.`;
    return [
      "grpc_endpoint",
      "The endpoint is https and the gate serves plain text, so every call fails.",
      fix,
    ];
  }
  if (gate?.auth && entry.allow_insecure_transport) {
    const consequence =
      "With allow_insecure_transport the gateway sends no token, so the gate refuses every call.";
    return ["allow_insecure_transport", consequence, "Remove allow_insecure_transport."];
  }
  if (isHttps || entry.allow_insecure_transport) return undefined;
  const consequence = "A gateway that signs tokens, as it does by default, refuses a plain http endpoint.";
  return ["grpc_endpoint", consequence, 'Add "allow_insecure_transport = true", or serve the gate over TLS.'];
}

function leadsTo(host: string, listening: string): boolean {
  if (host === listening || isEveryInterface(listening)) return true;
  if (isIP(host) && isIP(listening)) return false;
  // Another name may well resolve to an address that is not loopback.
  return isLoopback(listening) ? isLoopback(host) || NAMES_OF_THE_HOST.includes(host) : !isLoopback(host);
}

function* checkAgainstConfig(
  entry: Registration,
  gate: Gate,
  { at, gatewayId }: Gateway,
): Generator<Finding> {
  const { name, listen, auth } = gate;
  if (entry.name !== name) {
    const consequence = `The gate is named "${name}" in its config, so a policy written for it does not find this entry.`;
    yield createFinding("name_mismatch", entry.at("name"), consequence, `Set name = "${name}".`);
  }
  const { host, port } = addressOf(entry);
  if (!isBehindProxy(entry, gate) && (port !== listen.port || !leadsTo(host, listen.host))) {
    const where = listen.port === 0 ? "a new port at each start" : `${listen.host} port ${listen.port}`;
    const consequence = `The gate listens on ${where}, so the gateway does not find it at ${entry.grpc_endpoint} and will not start.`;
    const fix = "Make grpc_endpoint agree with listen in the config of the gate.";
    yield createFinding("endpoint_mismatch", entry.at("grpc_endpoint"), consequence, fix);
  }
  if (!auth) return;
  const audience = entry.audience ?? `urn:openshell:extension:middleware:${entry.name}`;
  if (audience !== auth.audience) {
    const consequence = `Tokens are made for "${audience}" and the gate wants "${auth.audience}", so it refuses every call.`;
    yield createFinding(
      "token_claims_mismatch",
      entry.at("audience"),
      consequence,
      `Set audience = "${auth.audience}".`,
    );
  }
  if (gatewayId !== undefined && gatewayId !== auth.gatewayId) {
    const consequence = `Tokens come from "${gatewayId}" and the gate wants "${auth.gatewayId}", so it refuses every call.`;
    const fix = `Set gateway_auth.gateway_id to "${gatewayId}" in the config of the gate.`;
    yield createFinding(
      "token_claims_mismatch",
      at("openshell", "gateway", "gateway_jwt", "gateway_id"),
      consequence,
      fix,
    );
  }
}

/** Without a config, only what holds for any gate is checked, and the timeout against the default. */
export function* checkRegistration(
  entry: Registration,
  gateway: Gateway,
  gate: Gate | undefined,
  statusCheckTimeoutMs: number,
): Generator<Finding> {
  const { timeout, bindings, at } = entry;
  if (timeout <= statusCheckTimeoutMs) {
    yield createFinding(
      "timeout_too_short",
      at("timeout"),
      `The gateway waits ${timeout} ms and the gate may take ${statusCheckTimeoutMs} ms, so a retry can fail and lose its yes.`,
      `Set timeout = "${Math.ceil(statusCheckTimeoutMs / 1000) + 1}s", or lower approval.status_check_timeout_ms.`,
    );
  }
  const key = entry.max_payload_bytes === undefined ? "max_body_bytes" : "max_payload_bytes";
  if (entry[key] !== MAX_PAYLOAD_BYTES) {
    const consequence = `The gate reads bodies of ${MAX_PAYLOAD_BYTES} bytes, but one above ${entry[key]} can fail before anyone is asked.`;
    yield createFinding("payload_limit_mismatch", at(key), consequence, `Set ${key} = ${MAX_PAYLOAD_BYTES}.`);
  }
  if (bindings?.some((binding) => binding !== REQUEST_BINDING)) {
    const consequence = `The gate has only the binding ${REQUEST_BINDING}, so the gateway will not start.`;
    yield createFinding(
      "bindings_mismatch",
      at("bindings"),
      consequence,
      `Set bindings = ["${REQUEST_BINDING}"].`,
    );
  }
  const fault = transportFault(entry, gate);
  if (fault) yield createFinding("transport_mismatch", at(fault[0]), fault[1], fault[2]);
  if (gate) yield* checkAgainstConfig(entry, gate, gateway);
}
