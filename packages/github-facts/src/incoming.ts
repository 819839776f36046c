import { Failure } from "./failure.ts";
import { type Commit, type DotGithub, dotGithubOf, type GitObject, parseCommit } from "./git/objects.ts";
import type { Ancestry, Pack } from "./git/pack.ts";
import { memo } from "./memo.ts";
import type { Remote } from "./remote.ts";

/** Each costs lookups. An ordinary push has one, and one more for each merge of another branch. */
const MAX_BOUNDARY = 16;
/** A delta does not tell its base's type, but those of commits and root trees come first. */
const MAX_GUESSED_BASES = 8;

/** A repository as it would be after a request: GitHub's objects, and those of the pack, if any. */
export interface Incoming {
  readonly commit: (id: string) => Promise<Commit>;
  /** Every commit of its boundary is on GitHub. */
  readonly ancestry: (tip: string) => Promise<Ancestry>;
  readonly dotGithubAt: (commit: string) => Promise<DotGithub>;
}

export function createIncoming(pack: Pack, remote: Remote): Incoming {
  function lacking(what: string): Failure {
    return pack.fault ?? new Failure(`${what} is neither in the request nor found on GitHub.`);
  }

  /** A base that cannot be had is no fault yet: it may be one that the wanted object does not need. */
  async function supply(type: GitObject["type"], bases: Promise<Buffer | undefined>[]): Promise<void> {
    for (const base of await Promise.allSettled(bases)) {
      if (base.status === "fulfilled" && base.value) pack.supply({ type, data: base.value });
    }
  }

  /** The last resort: reads the whole pack, then fetches what its deltas still wait for. */
  async function dig(id: string, type: GitObject["type"]): Promise<Buffer | undefined> {
    const found = await pack.find(id, type);
    if (found) return found;
    const fetch = type === "tree" ? remote.tree : remote.commitBytes;
    await supply(type, pack.missingBases().slice(0, MAX_GUESSED_BASES).map(fetch));
    return pack.find(id, type);
  }

  const commit = memo(async (id): Promise<Commit> => {
    const known = pack.peek(id, "commit") ?? (await remote.commit(id)) ?? (await dig(id, "commit"));
    if (!known) throw lacking("A commit");
    return Buffer.isBuffer(known) ? parseCommit(known) : known;
  });

  const ancestry = memo(async (tip): Promise<Ancestry> => {
    for (;;) {
      const found = await pack.ancestry(tip);
      if (found.boundary.length > MAX_BOUNDARY) {
        throw pack.fault ?? new Failure("The push joins too many lines of history to be inspected.");
      }
      await Promise.all(found.boundary.map(commit));
      // Looking for a commit that GitHub lacks may have brought more of the pack to light.
      if (!found.boundary.some((id) => pack.peek(id, "commit"))) return found;
    }
  });

  /** A pushed root tree is nearly always a delta against that of a commit where the pack ends. */
  async function pushedTree(commitId: string, id: string): Promise<Buffer | undefined> {
    const { boundary } = await ancestry(commitId);
    const bases = boundary.map(async (base) => remote.tree((await commit(base)).tree));
    await supply("tree", bases);
    const tree = (await pack.find(id, "tree")) ?? (await remote.tree(id)) ?? (await dig(id, "tree"));
    if (tree) remote.remember(id, tree);
    // A base that could not be fetched is the likeliest reason.
    else await Promise.all(bases);
    return tree;
  }

  const dotGithubs = new Map<string, DotGithub>();
  const dotGithubAt = memo(async (id): Promise<DotGithub> => {
    const { tree } = await commit(id);
    const data = await (pack.peek(id, "commit") ? pushedTree(id, tree) : remote.tree(tree));
    if (!data) throw lacking("A commit's root tree");
    const dotGithub = dotGithubs.get(tree) ?? dotGithubOf(data);
    dotGithubs.set(tree, dotGithub);
    return dotGithub;
  });

  return { commit, ancestry, dotGithubAt };
}
