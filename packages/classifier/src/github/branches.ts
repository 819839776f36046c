import type { Json } from "@oked-openshell/request";
import { andThen, isUnknown, known, type Lookup } from "../context.ts";
import type { Repository } from "../facts.ts";
import type { Tier } from "../types.ts";
import { isAbsent } from "../values.ts";
import type { Call } from "./call.ts";

const HEADS = /^\/*(?:refs\/)?heads\//i;
const ALL_HEADS = /^(?:\/*(?:refs\/)?heads\/){1,8}/i;
/** What git refuses in a name. GitHub might trim it, or read it as a revision such as `main~0`. */
const NOT_A_NAME = /[\s\p{Cc}~^:?*[\\]|\.\.|@\{|\/\/|^[./]|[./]$|^(?:HEAD|@|)$/u;
const UNCLEAR = { unknown: "It is not clear which branch is meant." };

export interface Branch {
  /** Without `refs/heads/`. Undefined when it is not known. */
  readonly name: string | undefined;
  /** As far as we can tell now. */
  readonly standing: "protected" | "feature" | "unknown";
  /** A missing fact may yet change `standing`. */
  readonly isOpen: boolean;
  /** Why the standing is unknown. */
  readonly doubt?: string;
}

export function shortBranchName(name: string): string {
  return name.replace(HEADS, "");
}

/** The looked-up name wins. The configured one serves while that is missing or unknown. */
export function defaultBranchOf({ context, target }: Call): {
  name: string | undefined;
  lookup: Lookup<string>;
} {
  const { site, repo } = target;
  const named: Lookup<string> = repo === null ? UNCLEAR : repo;
  const ask = (name: string): Lookup<Repository> => context.ask({ site, type: "repository", repo: name });
  const lookup =
    target.defaultBranch ?? andThen(andThen(named, ask), (found: Repository) => found.defaultBranch);
  return { name: known(lookup) ?? context.settings.defaultBranchOf(known(repo) ?? null), lookup };
}

/** The branch with exactly this name. */
export function branchNamed(call: Call, named: Lookup<string>): Branch {
  if (typeof named !== "string") {
    const doubt = `The branch is not known. ${named?.unknown ?? ""}`.trim();
    return { name: undefined, standing: "unknown", isOpen: named === undefined, doubt };
  }
  if (NOT_A_NAME.test(named)) return { ...branchNamed(call, UNCLEAR), doubt: UNCLEAR.unknown };

  // A server may strip a qualifier or a format suffix that we took for part of the name.
  const bare = named.replace(ALL_HEADS, "");
  const readings = [named, bare, bare.replace(/\.json$/, "")];
  const isProtected = { name: named, standing: "protected", isOpen: false } as const;
  if (readings.some(call.context.settings.hasProtectedName)) return isProtected;

  const { name, lookup } = defaultBranchOf(call);
  const isOpen = lookup === undefined;
  if (name !== undefined)
    return { name: named, standing: readings.includes(name) ? "protected" : "feature", isOpen };
  const doubt = `This may be the default branch, which is not known. ${isUnknown(lookup) ? lookup.unknown : ""}`;
  return { name: named, standing: "unknown", isOpen, doubt: doubt.trim() };
}

/** The branch that an argument names, qualified or not. Without one, GitHub takes the default branch. */
export function branchIn(call: Call, value: Json | undefined): Branch {
  if (call.context.isUnsure) return branchNamed(call, UNCLEAR);
  if (isAbsent(value) || value === "") {
    return { name: defaultBranchOf(call).name, standing: "protected", isOpen: false };
  }
  const name = typeof value === "string" ? shortBranchName(value) : undefined;
  return branchNamed(call, name === undefined || /^(?:refs|tags)\//i.test(name) ? UNCLEAR : name);
}

/** Raises a write to the tier that it has on this branch: the stricter one, unless it is a feature branch. */
export function raiseFor({ risk }: Call, branch: Branch, onFeature: Tier, onProtected: Tier): void {
  const tier = branch.standing === "feature" ? onFeature : onProtected;
  const note = branch.standing === "protected" ? "The branch is protected." : branch.doubt;
  risk.expect(tier, branch.isOpen ? [onFeature, onProtected] : [], note);
}
