import type { Answers, GithubNode, Need, Pull, Repository } from "@oked-openshell/classifier";
import { type Cache, createCache } from "./cache.ts";
import type { Changes } from "./changes.ts";
import type { Commit } from "./git/objects.ts";
import type { Comparison } from "./remote.ts";

const REPOSITORY_FRESH_MS = 10 * 60_000;
const REPOSITORY_USABLE_MS = 24 * 3_600_000;
const PULL_FRESH_MS = 60_000;
const MAX_BYTES = 4 * 1024 * 1024;
const MAX_TREE_BYTES = 16 * 1024 * 1024;

export interface Caches {
  /** By name, and by id. */
  readonly repositories: Cache<Repository>;
  readonly access: Cache<Answers["contentsAccess"]>;
  readonly pulls: Cache<Pull>;
  readonly nodes: Cache<GithubNode>;
  /** Only commits that GitHub has shown, so this also says what it has. */
  readonly commits: Cache<Commit>;
  readonly trees: Cache<Buffer>;
  readonly comparisons: Cache<Comparison>;
}

export function createCaches(now: () => number, changes: Changes): Caches {
  const changeable = {
    now,
    maxBytes: MAX_BYTES,
    // A renamed repository answers to two names: the one that was asked for, and the one in the answer.
    isOvertaken: (key: string, askedAt: number, value: object | undefined): boolean =>
      changes.overtook(key.slice(0, key.indexOf(" ")), askedAt) ||
      (value !== undefined && "repo" in value && changes.overtook(String(value.repo), askedAt)),
  };
  const byHash = { now, maxBytes: MAX_BYTES, freshMs: Infinity, forgetsMissing: true };
  return {
    repositories: createCache({
      ...changeable,
      freshMs: REPOSITORY_FRESH_MS,
      usableMs: REPOSITORY_USABLE_MS,
    }),
    access: createCache({ ...changeable, freshMs: REPOSITORY_FRESH_MS }),
    pulls: createCache({ ...changeable, freshMs: PULL_FRESH_MS }),
    nodes: createCache({ ...changeable, freshMs: PULL_FRESH_MS }),
    commits: createCache(byHash),
    trees: createCache<Buffer>({
      ...byHash,
      maxBytes: MAX_TREE_BYTES,
      sizeOf: (tree) => tree.length,
    }),
    comparisons: createCache(byHash),
  };
}

/** No two needs share a key. That of a cached one starts with its repository, if any, and a space. */
export function keyOf(need: Need): string {
  switch (need.type) {
    case "repository":
    case "contentsAccess":
      return `${need.repo.toLowerCase()} ${need.type}`;
    case "repositoryId":
    case "node":
      return ` ${need.id} ${need.type}`;
    case "pull":
      return `${need.repo.toLowerCase()} ${need.number} pull`;
    case "refMove":
      return JSON.stringify([need.repo, need.branch, need.to, need.merges]);
    case "push":
      return JSON.stringify([need.repo, need.ref, need.from, need.to]);
  }
}
