// What an endpoint lets through, given the endpoints that overlap it.
import { firstOf } from "./first-of.ts";
import { type Glob, covers, overlap, pathGlob, witness } from "./glob.ts";
import type { Matcher } from "./policy-schema.ts";
import type { Endpoint } from "./policy.ts";

const READS = ["GET", "HEAD", "OPTIONS"];
const WRITES = ["POST", "PUT", "PATCH", "DELETE"];
const METHODS = { "read-only": READS, "read-write": [...READS, "POST", "PUT", "PATCH"], full: ["*"] };
const OPERATIONS = { "read-only": ["query"], "read-write": ["query", "mutation"], full: ["*"] };
/** git's fetch, which people often end with a star, and `npm audit`. */
const POSTS_THAT_READ = ["/**/git-upload-pack*", "/git-upload-pack*", "/-/npm/v1/security/**"].map(pathGlob);
const MCP_TOOL_CALL = "tools/call";

/** OpenShell reads its requests. */
export const isInspected = ({ protocol, tls }: Endpoint): boolean =>
  protocol !== undefined && protocol !== "tcp" && tls !== "skip";

/** OpenShell also refuses the requests that its rules do not allow. */
export const isEnforced = (endpoint: Endpoint): boolean =>
  isInspected(endpoint) && endpoint.enforcement !== "audit";

/** One connection can match both. */
export function shareAddress(one: Endpoint, other: Endpoint): boolean {
  if (!one.host || !other.host) return false;
  return one.allPorts.some((port) => other.allPorts.includes(port)) && overlap(one.hosts, other.hosts);
}

/** Every connection that matches `endpoint` matches `other` as well. */
export function isCoveredBy(endpoint: Endpoint, other: Endpoint): boolean {
  return (
    endpoint.allPorts.every((port) => other.allPorts.includes(port)) &&
    covers([other.hosts], endpoint.hosts) &&
    endpoint.rule.programs.every((program) => covers(other.rule.programs, program))
  );
}

export function allowsOf({ protocol, access, rules }: Endpoint): Matcher[] {
  if (!access) return rules.map(({ allow }) => allow);
  if (protocol === "graphql") return OPERATIONS[access].map((operation_type) => ({ operation_type }));
  return METHODS[access].map((method) => ({ method }));
}

const names = (given: string | undefined, wanted: string): boolean =>
  !given || given === "*" || given.toUpperCase() === wanted.toUpperCase();

/** Any deny wins. One that is narrowed by a query, a name or a field leaves the rest open, so it does not count. */
function deniesOf(endpoint: Endpoint, peers: readonly Endpoint[]): Matcher[] {
  return peers
    .filter(
      (peer) =>
        isEnforced(peer) && peer.protocol === endpoint.protocol && covers([peer.scope], endpoint.scope),
    )
    .flatMap((peer) => peer.deny_rules)
    .filter(
      ({ query, operation_name, fields, tool, params }) =>
        !(query ?? operation_name ?? fields ?? tool ?? params),
    );
}

/** A path in all of `within` and none of `except` that the endpoint's rules open to `method`. */
export function pathOpenTo(
  method: string,
  endpoint: Endpoint,
  peers: readonly Endpoint[],
  within: readonly Glob[],
  except: readonly Glob[] = [],
): string | undefined {
  const pathsOf = (matchers: Matcher[]): Glob[] =>
    matchers.filter((matcher) => names(matcher.method, method)).map(({ path }) => pathGlob(path));
  const closed = [...except, ...pathsOf(deniesOf(endpoint, peers))];
  return firstOf(pathsOf(allowsOf(endpoint)), (allowed) =>
    witness([allowed, endpoint.scope, ...within], closed),
  );
}

/** A write that the endpoint's rules allow, such as "POST /x", as if they were enforced. */
export function allowedWrite(
  endpoint: Endpoint,
  peers: readonly Endpoint[],
  within: readonly Glob[] = [],
): string | undefined {
  if (endpoint.protocol === "rest" || endpoint.protocol === "websocket") {
    const named = allowsOf(endpoint).map(({ method = "*" }) => method.toUpperCase());
    for (const method of new Set([
      ...WRITES,
      ...named.filter((name) => name !== "*" && !READS.includes(name)),
    ])) {
      const path = pathOpenTo(method, endpoint, peers, within, method === "POST" ? POSTS_THAT_READ : []);
      if (path !== undefined) return `${method} ${path}`;
    }
    return undefined;
  }
  if (witness([endpoint.scope, ...within]) === undefined) return undefined;
  if (endpoint.protocol === "json-rpc") return "a JSON-RPC call";

  const isGraphql = endpoint.protocol === "graphql";
  const concernsWrites = ({ operation_type, method }: Matcher): boolean =>
    isGraphql ? names(operation_type, "mutation") : names(method, MCP_TOOL_CALL) || method === "tools/*";
  const allows = allowsOf(endpoint);
  const isAllowed = allows.some(concernsWrites) || (!isGraphql && allows.length === 0);
  if (!isAllowed || deniesOf(endpoint, peers).some(concernsWrites)) return undefined;
  return isGraphql ? "a mutation" : "a tool call";
}

/** Whether a program can change anything through this endpoint. `peers` are those that cover it. */
export function isWritable(endpoint: Endpoint, peers: readonly Endpoint[]): boolean {
  if (endpoint.rule.programs.length === 0) return false;
  if (isEnforced(endpoint)) return allowedWrite(endpoint, peers) !== undefined;
  // An uninspected rule adds nothing beside an inspected one.
  return isInspected(endpoint) || endpoint.tls === "skip" || !peers.some(isInspected);
}
