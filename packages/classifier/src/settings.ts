import { compileGlobs } from "./globs.ts";
import { compilePattern, type Pattern } from "./pattern.ts";
import type { ClassifyOptions } from "./types.ts";

export const DEFAULT_PROTECTED_BRANCHES: readonly string[] = [
  "main",
  "master",
  "production",
  "gh-pages",
  "release/*",
];

/** The caller's options, compiled. */
export interface Settings {
  readonly hasProtectedName: (branch: string) => boolean;
  /** Undefined when a write may go to any repository. */
  readonly isListed: ((repo: string) => boolean) | undefined;
  readonly defaultBranchOf: (repo: string | null) => string | undefined;
  readonly botCommands: readonly Pattern[];
}

export function compileSettings(options: ClassifyOptions): Settings {
  const { protectedBranches = DEFAULT_PROTECTED_BRANCHES, repositories = [], botCommands = [] } = options;
  const defaults = new Map(
    Object.entries(options.defaultBranches ?? {}).map(([repo, branch]) => [repo.toLowerCase(), branch]),
  );
  return {
    hasProtectedName: compileGlobs(protectedBranches, { ignoreCase: false }),
    isListed: repositories.length > 0 ? compileGlobs(repositories, { ignoreCase: true }) : undefined,
    defaultBranchOf: (repo) => defaults.get(repo?.toLowerCase() ?? "") ?? options.defaultBranch,
    // A command is a line, so `^` and `$` mean the ends of one.
    botCommands: botCommands.map((source) => compilePattern(`(?m)${source}`)),
  };
}
