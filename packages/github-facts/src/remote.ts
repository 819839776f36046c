import * as z from "zod";
import type { Ask, Call } from "./api.ts";
import type { Caches } from "./caches.ts";
import { Failure, missingOn } from "./failure.ts";
import type { Commit } from "./git/objects.ts";
import {
  commitSchema,
  idSchema,
  rebuildCommit,
  rebuildTree,
  treeSchema,
  wholeCommitSchema,
} from "./git/rebuild.ts";
import { memo } from "./memo.ts";
import { refSegments, repoPath } from "./names.ts";

export interface Comparison {
  readonly mergeBase: string;
  /** How many commits of the base the head lacks. */
  readonly behindBy: number;
}

/**
 * One repository's git data, as one request sees it. Undefined means that GitHub has no such thing.
 * What an id names never changes and is cached. Where a ref points is asked anew for each request.
 */
export interface Remote {
  /** `ref` is without `refs/`: `heads/main`. */
  readonly tip: (ref: string) => Promise<string | undefined>;
  /** The branches whose names start so, as pairs of name and tip. */
  readonly branches: (prefix: string) => Promise<(readonly [string, string])[]>;
  readonly commit: (id: string) => Promise<Commit | undefined>;
  readonly commitBytes: (id: string) => Promise<Buffer | undefined>;
  readonly tree: (id: string) => Promise<Buffer | undefined>;
  /** Takes `base...head`. Undefined when the two share no history. */
  readonly compare: (range: string) => Promise<Comparison | undefined>;
  /** Keeps a tree from a pack, since the next push is likely to be a delta against it. */
  readonly remember: (id: string, tree: Buffer) => void;
}

const refSchema = z.object({ ref: z.string(), object: z.object({ sha: idSchema }) });
const refsSchema = z.array(refSchema);
const withId = z.object({ sha: idSchema });
const comparisonSchema = z.object({ merge_base_commit: withId.loose(), behind_by: z.int() });
const mergeBaseSchema = z.object({ commit: z.object({ tree: withId }), parents: z.array(withId) });

const missing = missingOn(404);
/** GitHub answers 422 when an id names an object of another type. */
const missingObject = missingOn(404, 422);

export function createRemote(repo: string, ask: Ask, caches: Caches): Remote {
  const keyOf = (id: string): string => `${repo.toLowerCase()} ${id}`;

  async function get<T>(kind: Call<T>["kind"], path: string, schema: z.ZodType<T>): Promise<T> {
    return ask({ kind, repo, target: `${repoPath(repo)}/${path}`, schema, mayBeMissing: true });
  }

  async function fetchCommit(id: string): Promise<Commit> {
    const { sha, tree, parents } = await get("commit", `git/commits/${id}`, commitSchema);
    if (sha !== id) throw new Failure("The id does not name a commit.");
    return { tree: tree.sha, parents: parents.map((parent) => parent.sha) };
  }

  async function fetchTree(id: string): Promise<Buffer> {
    return unshared(rebuildTree(id, await get("tree", `git/trees/${id}`, treeSchema)));
  }

  async function fetchComparison(range: string): Promise<Comparison> {
    // The first page also carries the whole diff.
    const found = await get("compare", `compare/${range}?per_page=1&page=2`, comparisonSchema);
    const mergeBase = found.merge_base_commit.sha;
    // The guard would ask for this commit next, a round later.
    const { data } = mergeBaseSchema.safeParse(found.merge_base_commit);
    if (data) {
      const parents = data.parents.map((parent) => parent.sha);
      caches.commits.set(keyOf(mergeBase), { tree: data.commit.tree.sha, parents });
    }
    return { mergeBase, behindBy: found.behind_by };
  }

  return {
    tip: memo(async (ref) => {
      const found = await get("ref", `git/ref/${refSegments(ref)}`, refSchema).catch(missing);
      return found?.ref === `refs/${ref}` ? found.object.sha : undefined;
    }),
    branches: memo(async (prefix) => {
      const start = prefix.split("/").map(encodeURIComponent).join("/");
      const refs = (await get("ref", `git/matching-refs/heads/${start}`, refsSchema).catch(missing)) ?? [];
      return refs.map(({ ref, object }) => [ref.slice("refs/heads/".length), object.sha] as const);
    }),
    commit: memo((id) => caches.commits.load(keyOf(id), () => fetchCommit(id)).catch(missingObject)),
    commitBytes: memo((id) =>
      get("commit", `git/commits/${id}`, wholeCommitSchema).then(rebuildCommit, missingObject),
    ),
    tree: memo((id) => caches.trees.load(keyOf(id), () => fetchTree(id)).catch(missingObject)),
    compare: memo((range) =>
      caches.comparisons.load(keyOf(range), () => fetchComparison(range)).catch(missing),
    ),
    remember: (id, tree) => caches.trees.set(keyOf(id), unshared(tree)),
  };
}

/** A small buffer is a slice of a shared one, all of which the cache would keep alive uncounted. */
function unshared(bytes: Buffer): Buffer {
  return Buffer.from(new Uint8Array(bytes).buffer);
}
