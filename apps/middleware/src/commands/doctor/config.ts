import { createFinding, type Finding, type Gate, type Place } from "@oked-openshell/policy-check";
import { neverMatches } from "@oked-openshell/rules";
import {
  type Address,
  audienceOf,
  type Config,
  ConfigError,
  isLoopback,
  loadConfig,
} from "../../config/index.ts";
import { messageOf } from "../../errors.ts";
import { readGatewayKey, readTls } from "../../serve/credentials.ts";

/** The pending reason code ends in `up_to_10m`. */
const PROMISED_MINUTES = 10;

export function placeIn(config: Config, ...path: PropertyKey[]): Place {
  return { file: config.file ?? "", line: config.lineOf(path), rule: null };
}

/** A config with faults is a finding, so that the other files are still checked. */
export function readConfig(file: string): { config?: Config; faults?: Finding[] } {
  try {
    return { config: loadConfig(file) };
  } catch (error) {
    if (!(error instanceof ConfigError)) throw error;
    const faults = error.faults.map(({ line, message }) =>
      createFinding(
        "config_invalid",
        { file, line, rule: null },
        `The gate will not start: ${message}`,
        "Correct it, and check again.",
      ),
    );
    return { faults };
  }
}

function addressOf(url: string): Address {
  const { hostname, port, protocol } = new URL(url);
  return { host: hostname.replace(/^\[|\]$/g, ""), port: Number(port || (protocol === "https:" ? 443 : 80)) };
}

export function gateOf(config: Config): Gate {
  const { self_hosted, metrics, gateway_auth } = config;
  const service = addressOf(config.oked.api_url);
  const approverAddresses = self_hosted
    ? [self_hosted.listen, ...(self_hosted.public_url ? [addressOf(self_hosted.public_url)] : [])]
    : [service].filter(({ host }) => isLoopback(host));
  return {
    name: config.name,
    listen: config.listen,
    otherAddresses: [
      ...approverAddresses.map((address) => ({ ...address, what: "the approver" })),
      ...(metrics ? [{ ...metrics.listen, what: "the gate's metrics" }] : []),
    ],
    tls: config.tls !== undefined,
    auth: gateway_auth && { audience: audienceOf(config), gatewayId: gateway_auth.gateway_id },
    statusCheckTimeoutMs: config.approval.status_check_timeout_ms,
    httpHooks: config.http_hooks,
    enterpriseHosts: config.github.enterprise_hosts,
    mcpEndpoints: config.mcp_endpoints,
  };
}

/** Reads the PEM files as start-up does. */
function* unusableFiles(config: Config): Generator<Finding> {
  for (const [section, read] of Object.entries({ tls: readTls, gateway_auth: readGatewayKey })) {
    try {
      read(config);
    } catch (error) {
      const consequence = `${messageOf(error)} The gate will not start.`;
      yield createFinding(
        "config_invalid",
        placeIn(config, section),
        consequence,
        "Name the right PEM file.",
      );
    }
  }
}

export function* checkConfig(config: Config): Generator<Finding> {
  yield* unusableFiles(config);
  const minutes = config.approval.pending_window_minutes;
  if (minutes !== PROMISED_MINUTES) {
    const result =
      minutes > PROMISED_MINUTES ? "may give up while a person can still say yes" : "meets a timeout early";
    yield createFinding(
      "pending_window_differs",
      placeIn(config, "approval", "pending_window_minutes"),
      `The window is ${minutes} min and the reason code promises ${PROMISED_MINUTES}, so an agent ${result}.`,
      `Set pending_window_minutes to ${PROMISED_MINUTES}, or tell your agents the real figure.`,
    );
  }
  for (const [index, rule] of config.rules.entries()) {
    const reason = neverMatches(rule);
    if (reason === undefined) continue;
    yield createFinding(
      "rule_never_matches",
      { ...placeIn(config, "rules", index), rule: rule.name },
      `The rule can never match, so it changes no tier: ${reason.replace(/\.?$/, ".")}`,
      'Correct or remove it. "oked-openshell explain" shows the operation and fields of a request.',
    );
  }
}
