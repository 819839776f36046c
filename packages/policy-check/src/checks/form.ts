// Endpoints that OpenShell rejects, or whose rules it does not apply.
import type { Context } from "../context.ts";
import { type Finding, createFinding } from "../findings.ts";
import type { Endpoint } from "../policy.ts";
import { invalid } from "../validate.ts";

function isValidWildcard(host: string): boolean {
  const [first = "", ...rest] = host.split(".");
  const isFirstValid = first === "**" || !first.includes("**");
  return rest.length >= 2 && isFirstValid && rest.every((label) => label === "*" || !label.includes("*"));
}

/** Each is the key at fault, the fault and the fix. */
function* faultsOf(endpoint: Endpoint): Generator<[string, string, string]> {
  const { host, port, ports, protocol, access, rules, tls } = endpoint;
  if (!host && endpoint.allowed_ips.length === 0) {
    yield ["host", "The endpoint has neither host nor allowed_ips", "Add a host."];
  }
  if (host && /[\s/]|^[^:]*:\d+$/.test(host)) {
    yield [
      "host",
      `"${host}" is not a host name`,
      "Give the name alone, with no scheme, port, path or space.",
    ];
  } else if (host?.includes("*") && !isValidWildcard(host)) {
    const fix = 'Use three or more labels, "**" only as the first, and "*" in the first or as a whole label.';
    yield ["host", `"${host}" is not a wildcard that an endpoint may have`, fix];
  }
  if ((port === undefined) === (ports.length === 0)) {
    yield ["ports", "The endpoint needs exactly one of port and ports", "Give one, such as port: 443."];
  }
  if (tls !== undefined && tls !== "skip") {
    yield ["tls", `"tls: ${tls}" is not supported`, "Remove the key: OpenShell terminates TLS by itself."];
  }
  if (access && rules.length > 0)
    yield ["rules", "The endpoint has both access and rules", "Keep one of the two."];
  if (access && (protocol === "mcp" || protocol === "json-rpc")) {
    yield ["access", `Protocol ${protocol} takes no access`, "Use rules in its place."];
  }
  if (!access && rules.length === 0 && ["rest", "websocket", "graphql"].includes(protocol ?? "")) {
    yield [
      "protocol",
      `Protocol ${protocol} has neither access nor rules`,
      "Add one, such as access: read-only.",
    ];
  }
}

function* unappliedRules({
  protocol,
  enforcement,
  access,
  rules,
  deny_rules,
  tls,
  label,
  at,
}: Endpoint): Generator<Finding> {
  const key = access ? "access" : (rules.length > 0 && "rules") || (deny_rules.length > 0 && "deny_rules");
  if (!key) return;
  const what = access ? `"access: ${access}"` : `"${key}"`;
  if (protocol === undefined) {
    const consequence = `Without a protocol, ${what} blocks no request to ${label}.`;
    yield createFinding(
      "rules_without_protocol",
      at(key),
      consequence,
      'Add "protocol: rest" and "enforcement: enforce".',
    );
  } else if (protocol === "tcp" || tls === "skip") {
    const cause = protocol === "tcp" ? "protocol: tcp" : "tls: skip";
    const consequence = `With "${cause}" OpenShell reads no request, so ${what} cannot limit ${label}.`;
    const fix = `Remove "${cause}", and use "protocol: rest" with "enforcement: enforce".`;
    yield createFinding("rules_on_tcp", at(key), consequence, fix);
  } else if (enforcement === "audit") {
    const consequence = `${label} is in audit mode, the default, so a request outside ${what} is logged and then sent.`;
    yield createFinding("audit_mode", at("enforcement"), consequence, 'Set "enforcement: enforce".');
  }
}

export function* checkForm({ policy }: Context): Generator<Finding> {
  for (const endpoint of policy.endpoints) {
    for (const [key, fault, fix] of faultsOf(endpoint))
      yield invalid("policy_invalid", endpoint.at(key), fault, fix);
    yield* unappliedRules(endpoint);
  }
}
