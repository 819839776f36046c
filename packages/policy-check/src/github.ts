import { meets } from "./addresses.ts";
import { type Glob, hostGlob, isLiteral, matches, overlap } from "./glob.ts";
import type { Endpoint } from "./policy.ts";
import type { Gate } from "./types.ts";

const API_HOSTS = ["api.github.com", "api.*.ghe.com"];
const GIT_AND_UPLOAD_HOSTS = ["github.com", "uploads.github.com", "*.ghe.com", "uploads.*.ghe.com"];
/** The ranges that GitHub itself owns. It also uses single addresses of a cloud, which change. */
const RANGES = ["140.82.112.0/20", "143.55.64.0/20", "192.30.252.0/22", "2606:50c0::/32", "2a0a:a440::/29"];

/** These take pushes too, though an ordinary set-up sends no credential there. */
const OTHER_GIT_HOSTS = ["gist.github.com", "www.github.com"].map(hostGlob);
const SSH_HOST = hostGlob("ssh.github.com");
export const MCP_HOST = hostGlob("api.githubcopilot.com");

const BUILT_IN = { api: API_HOSTS.map(hostGlob), all: [...API_HOSTS, ...GIT_AND_UPLOAD_HOSTS].map(hostGlob) };

/** The hosts of GitHub's REST API. */
export function apiHosts(gate: Gate): Glob[] {
  return [...BUILT_IN.api, ...gate.enterpriseHosts.map(hostGlob)];
}

/** The hosts that take GitHub's credential: the API, git and uploads. */
export function githubHosts(gate: Gate): Glob[] {
  return [...BUILT_IN.all, ...gate.enterpriseHosts.map(hostGlob)];
}

/** The hosts that, if this endpoint admits them, lead to GitHub. */
export function waysToGithub(endpoint: Endpoint, gate: Gate): Glob[] {
  const { host, hosts, protocol, scope, allowed_ips } = endpoint;
  if (!host) return allowed_ips.some((range) => meets(range, RANGES)) ? githubHosts(gate) : [];
  if (isLiteral(hosts) && meets(hosts.source, RANGES)) return [hosts];
  const isUninspected = protocol === undefined || protocol === "tcp";
  // Copilot's host serves models too, which is no way into a repository.
  const isMcp = protocol === "mcp" || scope.source.startsWith("/mcp");
  const candidates = [
    ...githubHosts(gate),
    ...OTHER_GIT_HOSTS,
    ...(isUninspected ? [SSH_HOST] : []),
    ...(isMcp ? [MCP_HOST] : []),
  ];
  return candidates.filter((candidate) => overlap(candidate, hosts));
}

export function isSsh({ hosts, allPorts }: Endpoint): boolean {
  return allPorts.includes(22) || matches(SSH_HOST, hosts.source);
}
