import type { Json, JsonObject, RequestOptions } from "@oked-openshell/request";
import type { Facts, Need } from "./facts.ts";

/** `safe` and `warning` pass. `review` and `high_stakes` need a person. */
export type Tier = "safe" | "warning" | "review" | "high_stakes";
export type Kind = "read" | "write" | "delete" | "unknown";
/** The step that chose the tier. `oked` is the guess from the name of an unknown mutation or tool. */
export type Source = "fast_path" | "rule" | "catalog" | "oked" | "default";

/** The same by REST, GraphQL and git. A missing key does not apply; null applies but is not known. */
export interface Scope {
  readonly repo?: string | null;
  readonly branch?: string | null;
  readonly base?: string | null;
  readonly file?: readonly string[] | null;
}

/** The commit that a merge is held to. */
export interface Pin {
  /** Null when the head is not known. */
  readonly commit: string | null;
  readonly sentByAgent: boolean;
}

/** One thing that a request would do. Values are whole: nothing is cut or masked here. */
export interface Effect {
  readonly operation: string;
  /** Other names that rules may use, such as `github.graphql.mergePullRequest`. */
  readonly aliases: readonly string[];
  readonly kind: Kind;
  readonly resource: string | null;
  /** May quote the agent's text. */
  readonly summary: string;
  readonly tier: Tier;
  readonly source: Source;
  /** The lowest tier that the missing facts could lead to. */
  readonly bestCase: Tier;
  /** The highest. It is above `tier` only while a fact that can only raise is missing. */
  readonly worstCase: Tier;
  /** No rule may lower the effect below this: `review` when it could be read two ways. */
  readonly floor: Tier;
  readonly scope: Scope;
  readonly fields: JsonObject;
  /** False when the body was not read, so that a field absent from `fields` may still be there. */
  readonly fieldsComplete: boolean;
  /** Top-level names in `fields` that only repeat other fields, as a mutation's `input` does. Cards leave them out. */
  readonly repeatedFields?: readonly string[];
  /** Dotted names in `fields`, the most dangerous first. */
  readonly keyFields: readonly string[];
  /** Other spellings of a GitHub REST path, for rules on `path`. */
  readonly paths: readonly string[];
  /** The method that the server acts on, where it differs from the one sent: PATCH for a POST. */
  readonly method?: string;
  /** Our own sentences for the person: why this tier, and what we could not check. */
  readonly notes: readonly string[];
  /** The text or file being written, decoded. */
  readonly preview?: { readonly label: string; readonly text: string };
  /** The thing's page on GitHub. */
  readonly link?: string;
  /** Present on every effect that merges a pull request. */
  readonly pin?: Pin;
  /** Set when the effect may change a fact that is looked up: a name, the default branch, a pull request's base. */
  readonly changesRepository?: true;
}

/** What a request would do. The top-level values are those of its riskiest effect. */
export interface Action {
  readonly tier: Tier;
  readonly operation: string;
  readonly kind: Kind;
  readonly resource: string | null;
  readonly summary: string;
  readonly source: Source;
  /** Never empty. */
  readonly effects: readonly Effect[];
  /** Facts that were wanted and not given. Their answers may lead to further needs. */
  readonly needs: readonly Need[];
}

export interface RequestInput {
  readonly method: string;
  readonly url: string | URL;
  readonly headers?: Readonly<Record<string, string>> | Iterable<readonly [string, string]>;
  /** Anything but text or bytes is sent as JSON. */
  readonly body?: Uint8Array | Json;
}

export interface ClassifyOptions extends RequestOptions {
  /** The default branch of whichever repository the request names. */
  readonly defaultBranch?: string;
  /** Default branches by `owner/name`, in any letter case. */
  readonly defaultBranches?: Readonly<Record<string, string>>;
  /** Names or globs. Default: main, master, production, gh-pages and `release/*`. */
  readonly protectedBranches?: readonly string[];
  /** Globs such as `acme/*`. A write elsewhere is at least `review`. Empty means any. */
  readonly repositories?: readonly string[];
  /** Patterns of comments that command a bot, added to the built-in ones. */
  readonly botCommands?: readonly string[];
  readonly facts?: Facts;
}
