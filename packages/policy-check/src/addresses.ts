import { BlockList, isIP } from "node:net";

const LOOPBACK = ["127.0.0.0/8", "::1"];
const PRIVATE = [
  "10.0.0.0/8",
  "172.16.0.0/12",
  "192.168.0.0/16",
  "100.64.0.0/10",
  "169.254.0.0/16",
  "fc00::/7",
];

/** The names by which a container reaches the machine that it runs on. */
export const NAMES_OF_THE_HOST = [
  "host.openshell.internal",
  "host.docker.internal",
  "host.containers.internal",
];

function contains(range: string, address: string): boolean {
  const [base = "", bits] = range.split("/");
  const family = isIP(base);
  if (family === 0 || family !== isIP(address)) return false;
  const [type, most] = family === 4 ? (["ipv4", 32] as const) : (["ipv6", 128] as const);
  const list = new BlockList();
  list.addSubnet(base, /^\d+$/.test(bits ?? "") ? Math.min(Number(bits), most) : most, type);
  return list.check(address, type);
}

/** Whether an address or a CIDR range shares an address with any of `ranges`. A host name never does. */
export function meets(range: string, ranges: readonly string[]): boolean {
  const base = (of: string): string => of.replace(/\/.*/, "");
  return ranges.some((other) => contains(other, base(range)) || contains(range, base(other)));
}

export const withoutBrackets = (host: string): string => host.replace(/^\[(.*)\]$/, "$1");
export const isLoopback = (host: string): boolean => host === "localhost" || meets(host, LOOPBACK);
export const isPrivate = (host: string): boolean => meets(host, PRIVATE);
export const isEveryInterface = (host: string): boolean => host === "0.0.0.0" || host === "::";
