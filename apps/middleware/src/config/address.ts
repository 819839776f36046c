import { BlockList, isIP, isIPv6 } from "node:net";

/** An IPv6 host has no brackets here. */
export interface Address {
  readonly host: string;
  readonly port: number;
}

const LOOPBACK = new BlockList();
LOOPBACK.addSubnet("127.0.0.0", 8);
LOOPBACK.addAddress("::1", "ipv6");

export function parseAddress(text: string): Address | undefined {
  const [, bracketed, plain, digits] = /^(?:\[(.+)\]|([\w.-]+)):(\d{1,5})$/.exec(text) ?? [];
  const host = bracketed !== undefined && isIPv6(bracketed) ? bracketed : plain;
  const port = Number(digits);
  return host !== undefined && port <= 65535 ? { host: host.toLowerCase(), port } : undefined;
}

export function formatAddress({ host, port }: Address): string {
  return isIPv6(host) ? `[${host}]:${port}` : `${host}:${port}`;
}

/** Takes a host as an address or a URL has it. Of names, only `localhost` counts. */
export function isLoopback(host: string): boolean {
  const bare = host.replace(/^\[(.*)\]$/, "$1");
  if (isIP(bare) === 0) return bare === "localhost";
  return LOOPBACK.check(bare, isIPv6(bare) ? "ipv6" : "ipv4");
}
