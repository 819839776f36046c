import type { Gate } from "./types.ts";

export const DEFAULT_GATE: Gate = {
  name: "oked-approval",
  listen: { host: "127.0.0.1", port: 50052 },
  otherAddresses: [{ what: "the approver", host: "127.0.0.1", port: 50053 }],
  tls: false,
  auth: undefined,
  statusCheckTimeoutMs: 1000,
  httpHooks: "auto",
  enterpriseHosts: [],
  mcpEndpoints: [],
};

/**
 * The name under which a file means the gate: `expected`, else a likely one. Going on with the likely
 * name makes a slip one finding, not one for each host.
 */
export function gateNameAmong(names: readonly string[], expected: string): string | undefined {
  const isLikely = (name: string): boolean => name.toLowerCase() === expected || /(^|[^a-z])oked/i.test(name);
  return names.includes(expected) ? expected : names.find(isLikely);
}
