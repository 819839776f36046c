import type { GithubNode, Pull, Repository } from "@oked-openshell/classifier";
import { type Cache, createCache } from "./cache.ts";
import type { Changes } from "./changes.ts";

const REPOSITORY_FRESH_MS = 10 * 60_000;
const REPOSITORY_USABLE_MS = 24 * 3_600_000;
const PULL_FRESH_MS = 60_000;
const MAX_BYTES = 4 * 1024 * 1024;

/** Facts that can change. A key that names a repository starts with it, in lower case, up to any space. */
export interface Metadata {
  /** By name, or by id. */
  readonly repositories: Cache<Repository>;
  readonly access: Cache<{ readonly readable: true }>;
  readonly pulls: Cache<Pull>;
  readonly nodes: Cache<GithubNode>;
}

export function createMetadata(now: () => number, changes: Changes): Metadata {
  const common = {
    now,
    maxBytes: MAX_BYTES,
    // A renamed repository answers to two names: the one that was asked for, and the one in the answer.
    isOvertaken: (key: string, askedAt: number, value: object | undefined): boolean =>
      changes.overtook(key.split(" ", 1)[0], askedAt) ||
      (value !== undefined && "repo" in value && changes.overtook(String(value.repo), askedAt)),
  };
  const lasting = { ...common, freshMs: REPOSITORY_FRESH_MS, usableMs: REPOSITORY_USABLE_MS };
  const brief = { ...common, freshMs: PULL_FRESH_MS };
  return {
    repositories: createCache(lasting),
    access: createCache({ ...common, freshMs: REPOSITORY_FRESH_MS }),
    pulls: createCache(brief),
    nodes: createCache(brief),
  };
}
