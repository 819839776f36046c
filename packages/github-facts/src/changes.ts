/**
 * A change is announced before GitHub has seen it, so a lookup made just afterwards may still get the
 * old value. GitHub ends a request after 10 s; the rest allows for the way there and for its replicas.
 */
const SETTLE_MS = 30_000;
const MAX_REPOSITORIES = 1000;

export interface Changes {
  /** Null stands for every repository. */
  announce(repo: string | null): void;
  /** Whether an answer about `repo`, asked for at that time, could date from before a change. */
  overtook(repo: string | undefined, askedAt: number): boolean;
}

export function createChanges(now: () => number): Changes {
  const settledAt = new Map<string, number>();
  let allSettledAt = -Infinity;

  return {
    announce(repo) {
      if (repo !== null && settledAt.size < MAX_REPOSITORIES) {
        settledAt.set(repo.toLowerCase(), now() + SETTLE_MS);
      } else {
        allSettledAt = now() + SETTLE_MS;
        settledAt.clear();
      }
    },
    overtook: (repo, askedAt) =>
      askedAt < allSettledAt ||
      (repo !== undefined &&
        settledAt.size > 0 &&
        askedAt < (settledAt.get(repo.toLowerCase()) ?? -Infinity)),
  };
}
