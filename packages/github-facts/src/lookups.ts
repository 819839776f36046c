import type { Answers, Need, Repository } from "@oked-openshell/classifier";
import type { Ask } from "./api.ts";
import { type Caches, keyOf } from "./caches.ts";
import { Failure } from "./failure.ts";
import type { PackMemory } from "./git/limits.ts";
import { openPack, type Pack } from "./git/pack.ts";
import type { GuardContext } from "./guard.ts";
import { createIncoming } from "./incoming.ts";
import { memo } from "./memo.ts";
import { createNodeFetcher } from "./nodes.ts";
import { inspectPush, inspectRefMove } from "./ref-updates.ts";
import { createRemote } from "./remote.ts";
import { fetchPull, fetchRepository, fetchRepositoryById } from "./rest.ts";

/** Each walks the pack's history, and needs a few lookups. */
const MAX_REF_UPDATES = 32;

/** What all requests share. */
export interface Sources {
  readonly site: string;
  readonly ask: Ask;
  readonly caches: Caches;
  readonly packMemory: PackMemory;
  readonly protectedBranches: readonly string[];
}

/** Lookups that are made together, and share their calls and their reading of the pack. */
export interface Lookups {
  answer(need: Need): Promise<Answers[Need["type"]]>;
  /** Frees the pack, and ends what was started on speculation. */
  close(): Promise<void>;
}

export function startLookups(sources: Sources, packBytes: Uint8Array, freshPulls: boolean): Lookups {
  const { site, caches, protectedBranches } = sources;
  const loadPull = freshPulls ? "reload" : "load";
  let isClosed = false;
  let refUpdates = 0;
  let opened: Pack | undefined;

  const ask: Ask = async (call) => {
    if (isClosed) throw new Failure("The lookup was no longer needed.", { local: true });
    return sources.ask(call);
  };
  const pack = (): Pack => (opened ??= openPack(packBytes, sources.packMemory));
  const fetchNode = createNodeFetcher(ask);

  const repository = memo((repo): Promise<Repository> =>
    caches.repositories.load(keyOf({ site, type: "repository", repo }), () => fetchRepository(ask, repo)),
  );

  const gitData = memo(async (repo): Promise<GuardContext> => {
    const remote = createRemote(repo, ask, caches);
    const defaultTip = async (): Promise<string | undefined> =>
      remote.tip(`heads/${(await repository(repo)).defaultBranch}`);
    return { remote, incoming: createIncoming(pack(), remote), defaultTip, protectedBranches };
  });

  async function probeContents(repo: string): Promise<Answers["contentsAccess"]> {
    if (await (await gitData(repo)).defaultTip()) return { readable: true };
    throw new Failure("GitHub does not show the default branch to the read token.");
  }

  async function answer(need: Need): Promise<Answers[Need["type"]]> {
    if ((need.type === "refMove" || need.type === "push") && ++refUpdates > MAX_REF_UPDATES) {
      throw new Failure("The request moves too many refs to be inspected.");
    }
    const key = keyOf(need);
    switch (need.type) {
      case "repository":
        return repository(need.repo);
      case "repositoryId":
        return caches.repositories.load(key, () => fetchRepositoryById(ask, need.id));
      case "pull":
        return caches.pulls[loadPull](key, () => fetchPull(ask, need.repo, need.number));
      case "node":
        return caches.nodes[loadPull](key, () => fetchNode(need.id));
      case "contentsAccess":
        return caches.access.load(key, () => probeContents(need.repo));
      case "refMove":
        return inspectRefMove(need, await gitData(need.repo));
      case "push":
        return inspectPush(need, pack(), await gitData(need.repo));
    }
  }

  return {
    answer,
    async close() {
      isClosed = true;
      await opened?.close();
    },
  };
}
