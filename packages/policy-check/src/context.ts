import type { Registration } from "./gateway.ts";
import type { Endpoint, Middleware, Policy } from "./policy.ts";
import { isCoveredBy, shareAddress } from "./traffic.ts";
import type { Gate } from "./types.ts";

/** What every check of a policy is given. */
export interface Context {
  readonly policy: Policy;
  readonly gate: Gate;
  /** The policy's entries for the gate. */
  readonly ours: readonly Middleware[];
  /** The gateway's middleware, when its file was given. */
  readonly registrations: readonly Registration[] | undefined;
  /** The endpoints that cover this one, itself among them. */
  readonly peersOf: (endpoint: Endpoint) => readonly Endpoint[];
  /** The endpoints that one connection can match along with this one. */
  readonly neighboursOf: (endpoint: Endpoint) => readonly Endpoint[];
}

function remember<T>(compute: (endpoint: Endpoint) => T): (endpoint: Endpoint) => T {
  const known = new Map<Endpoint, T>();
  return (endpoint) => {
    if (!known.has(endpoint)) known.set(endpoint, compute(endpoint));
    return known.get(endpoint) as T;
  };
}

export function createContext(given: Omit<Context, "peersOf" | "neighboursOf">): Context {
  const { endpoints } = given.policy;
  // Hosts can meet only if they end alike, which spares a large policy from comparing every pair.
  const domainOf = ({ hosts }: Endpoint): string => {
    const domain = hosts.source.split(".").slice(-2).join(".");
    return domain.includes("*") ? "*" : domain;
  };
  const byDomain = Map.groupBy(endpoints, domainOf);
  const neighboursOf = remember((endpoint) => {
    const domain = domainOf(endpoint);
    const near = domain === "*" ? endpoints : [domain, "*"].flatMap((each) => byDomain.get(each) ?? []);
    return near.filter((other) => other !== endpoint && shareAddress(endpoint, other));
  });
  const peersOf = remember((endpoint) => [
    endpoint,
    ...neighboursOf(endpoint).filter((other) => isCoveredBy(endpoint, other)),
  ]);
  return { ...given, neighboursOf, peersOf };
}
