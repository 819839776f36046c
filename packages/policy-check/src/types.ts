import type { Place } from "./findings.ts";

/** A file's text. `file` only names it in findings. */
export interface Source {
  readonly file: string;
  readonly text: string;
}

/** An IPv6 host has no brackets here. */
export interface Address {
  readonly host: string;
  readonly port: number;
}

/** What the checks need to know of the gate's config. */
export interface Gate {
  readonly name: string;
  readonly listen: Address;
  /** The approver, metrics and whatever else a sandbox must not reach. `what` names it in a finding. */
  readonly otherAddresses: readonly (Address & { readonly what: string })[];
  readonly tls: boolean;
  /** What the gateway's tokens must say, when the gate checks them. */
  readonly auth: { readonly audience: string; readonly gatewayId: string } | undefined;
  readonly statusCheckTimeoutMs: number;
  readonly httpHooks: "auto" | "always" | "never";
  readonly enterpriseHosts: readonly string[];
  /** Each is `host/path`. */
  readonly mcpEndpoints: readonly string[];
}

export interface Setup {
  /** A sandbox policy, as YAML or as `openshell policy get` prints it. */
  readonly policy?: Source | undefined;
  /** Provider profiles. Their endpoints join the policy, as they do when a provider is attached. */
  readonly profiles?: readonly Source[] | undefined;
  readonly gateway?: Source | undefined;
  /** Without it the gate is assumed to have its defaults, and is known by a name that holds "oked". */
  readonly gate?: Gate | undefined;
}

export type KeyPath = readonly PropertyKey[];

/** A part of a file. `at("port")` is the line of that key, or of the part itself if it has no such key. */
export interface Located {
  readonly at: (...keys: KeyPath) => Place;
}
