// Endpoints that will not work as their author expects.
import type { Context } from "../context.ts";
import { type Finding, createFinding } from "../findings.ts";
import { MCP_HOST, apiHosts, githubHosts, isSsh } from "../github.ts";
import { hostGlob, matches, overlap, pathGlob, witness } from "../glob.ts";
import type { Endpoint } from "../policy.ts";
import { isEnforced, pathOpenTo } from "../traffic.ts";

const NPM_HOSTS = ["registry.npmjs.org", "registry.yarnpkg.com"].map(hostGlob);
const NPM_AUDIT = pathGlob("/-/npm/v1/security/advisories/bulk");

type Check = (endpoint: Endpoint, context: Context) => Finding | undefined;

const isNpm = ({ hosts }: Endpoint): boolean => NPM_HOSTS.some((host) => overlap(host, hosts));

const websocket: Check = ({ protocol, label, at }) => {
  if (protocol !== "websocket") return undefined;
  const consequence = `The gate sees no WebSocket message, so nobody is asked about what is sent to ${label}.`;
  const fix = "Remove the endpoint, unless its messages can do no harm.";
  return createFinding("websocket_not_gated", at("protocol"), consequence, fix);
};

const encodedSlash: Check = (endpoint, { gate, peersOf }) => {
  const { protocol, hosts, scope, label, at } = endpoint;
  if (protocol !== "rest" || scope.source.endsWith("/graphql")) return undefined;
  const isApi = apiHosts(gate).some((host) => overlap(host, hosts));
  if (!(isApi || isNpm(endpoint)) || peersOf(endpoint).some((peer) => peer.allow_encoded_slash))
    return undefined;
  const victims = isApi
    ? "gh and Octokit send in branch and file names"
    : "npm sends in scoped package names";
  const consequence = `OpenShell cuts the connection to ${label} on a %2F in the path, which ${victims}.`;
  return createFinding(
    "encoded_slash_missing",
    at("allow_encoded_slash"),
    consequence,
    'Set "allow_encoded_slash: true".',
  );
};

const credentialBinding: Check = (endpoint, { gate, neighboursOf }) => {
  if (isSsh(endpoint)) return undefined;
  const bound = [endpoint, ...neighboursOf(endpoint)]
    .filter((each) => each.rule.fromProvider || each.credential_binding)
    .map(({ hosts }) => hosts);
  const unbound = githubHosts(gate).flatMap((host) => witness([endpoint.hosts, host], bound) ?? []);
  if (unbound.length === 0) return undefined;
  return createFinding(
    "credential_binding_missing",
    endpoint.at("host"),
    `No credential is bound here to ${unbound.join(", ")}, so a request with the token gets 403 credential_endpoint_mismatch.`,
    "List the host in the provider's profile, or add credential_binding for a profile with no endpoints. " +
      "A policy file alone does not show providers: --profile and --sandbox do.",
  );
};

const mcpEndpoint: Check = ({ protocol, hosts, scope, at }, { gate }) => {
  if (protocol !== "mcp") return undefined;
  const known = gate.mcpEndpoints.flatMap((entry) => {
    const slash = entry.indexOf("/");
    return matches(hosts, entry.slice(0, slash).toLowerCase()) ? [entry.slice(slash)] : [];
  });
  const paths = ["/mcp", "/mcp/", ...(overlap(hosts, MCP_HOST) ? ["/mcp/**"] : []), ...known];
  if (paths.some((path) => overlap(pathGlob(path), scope))) return undefined;
  const address = hosts.source + scope.source;
  const consequence = `The gate does not know ${address} as MCP, so every message needs a person and no retry matches its yes.`;
  const fix = `Add ${address} to mcp_endpoints in the config of the gate, with no wildcard.`;
  return createFinding("mcp_endpoint_unknown", at("path"), consequence, fix);
};

const npmAudit: Check = (endpoint, { peersOf }) => {
  if (!isEnforced(endpoint) || !isNpm(endpoint)) return undefined;
  const peers = peersOf(endpoint);
  if (peers.some((peer) => isEnforced(peer) && pathOpenTo("POST", peer, peers, [NPM_AUDIT])))
    return undefined;
  return createFinding(
    "npm_audit_denied",
    endpoint.at(endpoint.access ? "access" : "rules"),
    `"npm audit" is a POST, so ${endpoint.label} denies it.`,
    'Use rules that allow GET on "/**" and POST on "/-/npm/v1/security/**", or install with --no-audit.',
  );
};

export function* checkUsability(context: Context): Generator<Finding | undefined> {
  for (const endpoint of context.policy.endpoints.filter(
    ({ host, rule }) => host && rule.programs.length > 0,
  )) {
    for (const check of [websocket, encodedSlash, credentialBinding, mcpEndpoint, npmAudit])
      yield check(endpoint, context);
  }
}
