import type { Json, JsonObject } from "@oked-openshell/request";
import type { Entry } from "../catalog/catalog.ts";
import type { Context, Lookup } from "../context.ts";
import type { Pull } from "../facts.ts";
import type { Risk } from "../risk.ts";
import type { Effect, Scope } from "../types.ts";

/** What a write acts on, from its path or its node ids. */
export interface Target {
  readonly site: string;
  /** `owner/name`. Null when the write concerns no repository. */
  readonly repo: Lookup<string> | null;
  /** Set when the path names the repository by its id. */
  readonly repositoryId?: string;
  /** Other repositories that its ids name, as far as is known. */
  readonly otherRepos?: readonly Lookup<string>[];
  /** Of an issue, pull request or discussion. */
  readonly number?: number;
  readonly title?: string;
  readonly isPull?: boolean;
  readonly isDiscussion?: boolean;
  /** How to speak of a thing that has no number: its name, or else its id. */
  readonly label?: string;
  /** The id that a mutation names, where the repository, number and ref do not say all that it does. */
  readonly nodeId?: Json;
  /** Qualified, such as `refs/heads/main`. */
  readonly ref?: Lookup<string>;
  readonly defaultBranch?: string;
  readonly pull: () => Lookup<Pull>;
}

/** One write in REST's terms, whether it came by REST, GraphQL or git. */
export interface Call {
  readonly context: Context;
  readonly entry: Entry;
  readonly target: Target;
  readonly args: JsonObject;
  /** The path's parameters, but for the repository's. */
  readonly params: Readonly<Record<string, string>>;
  readonly risk: Risk;
}

/** What a judge has to say, beyond raising `call.risk`. */
export interface Finding extends Partial<
  Pick<Effect, "keyFields" | "preview" | "pin" | "changesRepository">
> {
  /** " in owner/name" is added, unless `namesRepo` is set. */
  readonly summary?: string;
  readonly namesRepo?: true;
  /** What follows `owner/name` in the resource, such as `@main`. */
  readonly within?: string;
  /** What follows the repository's URL in the link, not yet encoded. */
  readonly page?: string;
  readonly scope?: Scope;
  /** Derived values that rules may use. */
  readonly fields?: JsonObject;
}

export type Judge = (call: Call) => Finding;

/** By operation, without `github.`. */
export type Judges = Readonly<Record<string, Judge>>;

/** `#42`, or the best that we have. */
export function itemOf({ number, label }: Target): string {
  return number === undefined ? (label ?? "?") : `#${number}`;
}

/** `PR #42 'Fix login'`. */
export function titled(noun: string, target: Target, title = target.title): string {
  return `${noun} ${itemOf(target)}${title === undefined ? "" : ` '${title}'`}`;
}
