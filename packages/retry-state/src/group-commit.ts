import { setImmediate } from "node:timers/promises";
import type { Row, Statement, Transaction } from "./sql-store.ts";

/** Resolves once the steps are committed. */
export type Commit = <T>(steps: Transaction<T>) => Promise<T>;

/**
 * Runs the writes of one turn of the event loop in one transaction, since most of a small commit's cost
 * is the index pages that they all share. If one fails they all do, and none is stored.
 */
export function createGroupCommit(
  run: (statement: Statement) => Row[],
  isInTransaction: () => boolean,
): Commit {
  let group: { readonly writes: Transaction<unknown>[]; readonly results: Promise<unknown[]> } | undefined;

  function perform(steps: Transaction<unknown>): unknown {
    let next = steps.next();
    while (!next.done) next = steps.next(run(next.value));
    return next.value;
  }

  async function commitSoon(writes: readonly Transaction<unknown>[]): Promise<unknown[]> {
    await setImmediate();
    group = undefined;
    run(["BEGIN IMMEDIATE"]);
    try {
      const results = writes.map(perform);
      run(["COMMIT"]);
      return results;
    } finally {
      if (isInTransaction()) run(["ROLLBACK"]);
    }
  }

  return async <T>(steps: Transaction<T>) => {
    const writes = group?.writes ?? [];
    group ??= { writes, results: commitSoon(writes) };
    const place = writes.push(steps) - 1;
    return (await group.results)[place] as T;
  };
}
