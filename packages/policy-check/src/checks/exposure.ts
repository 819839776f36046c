import { NAMES_OF_THE_HOST, isEveryInterface, isLoopback, isPrivate } from "../addresses.ts";
import type { Context } from "../context.ts";
import { type Finding, createFinding } from "../findings.ts";
import { matches } from "../glob.ts";
import type { Endpoint } from "../policy.ts";
import type { Address } from "../types.ts";

function reaches({ host, hosts, allPorts }: Endpoint, target: Address): boolean {
  if (!allPorts.includes(target.port)) return false;
  if (host && matches(hosts, target.host)) return true;
  if (!isLoopback(target.host) && !isEveryInterface(target.host) && !isPrivate(target.host)) return false;
  // With no host, any name will do that resolves into allowed_ips.
  const isThisMachine =
    isLoopback(hosts.source) ||
    isEveryInterface(hosts.source) ||
    NAMES_OF_THE_HOST.some((name) => matches(hosts, name));
  return isThisMachine || (isEveryInterface(target.host) && isPrivate(hosts.source));
}

export function* checkExposure({ policy, gate }: Context): Generator<Finding> {
  const targets = [{ ...gate.listen, what: "the gate" }, ...gate.otherAddresses];
  for (const endpoint of policy.endpoints.filter(({ rule }) => rule.programs.length > 0)) {
    const reached = targets.filter((target) => reaches(endpoint, target));
    if (reached.length === 0) continue;
    const what = [...new Set(reached.map((target) => target.what))].join(" and ");
    const ports = [...new Set(reached.map(({ port }) => port))].join(" and ");
    yield createFinding(
      "gate_port_exposed",
      endpoint.at(),
      `${endpoint.label} lets the agent talk to ${what}, which only OpenShell and people should reach.`,
      `Close port ${ports} to the sandbox. OpenShell needs no rule to call the gate.`,
    );
  }
}
