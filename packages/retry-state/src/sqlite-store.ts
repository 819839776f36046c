import type { StatementSync } from "node:sqlite";
import { createSqlStore, type Row, type Statement, type Transaction, type Value } from "./sql-store.ts";
import { type OnSetAside, openStateFile } from "./sqlite-file.ts";
import type { Store } from "./store.ts";

/** Waiting for another process's lock holds the event loop, so it must be short. */
const LOCK_WAIT_MS = 250;

/**
 * A store in one file, which processes on one machine may share. Throws `StateFileError`.
 *
 * @example
 * const store = openSqliteStore("state.db", { onSetAside: (error, movedTo) => console.warn(movedTo) });
 */
export function openSqliteStore(path: string, options: { readonly onSetAside: OnSetAside }): Store {
  const database = openStateFile(path, options.onSetAside);
  // The process before us is most likely dead, so its approvals resume now. One that lives renews its lease.
  database.exec(
    `DELETE FROM oked_leases; PRAGMA synchronous = NORMAL; PRAGMA busy_timeout = ${LOCK_WAIT_MS}`,
  );
  const prepared = new Map<string, StatementSync>();

  function run([sql, ...parameters]: Statement): Row[] {
    let statement = prepared.get(sql);
    if (!statement) prepared.set(sql, (statement = database.prepare(sql)));
    // To SQLite `$1` is a name. Its own numbered form, `?1`, cannot be bound on Node 22.19.
    const named: Record<string, Value> = {};
    for (const [index, value] of parameters.entries()) named[`$${index + 1}`] = value;
    return statement.all(named);
  }

  function transact<T>(steps: Transaction<T>): T {
    run(["BEGIN IMMEDIATE"]);
    try {
      let next = steps.next();
      while (!next.done) next = steps.next(run(next.value));
      run(["COMMIT"]);
      return next.value;
    } finally {
      if (database.isTransaction) run(["ROLLBACK"]);
    }
  }

  return createSqlStore({
    now: "CAST(unixepoch('subsec') * 1000 AS INTEGER)",
    query: async (statement) => run(statement),
    async transact(steps, { durable }) {
      if (!durable) return transact(steps);
      database.exec("PRAGMA synchronous = FULL");
      try {
        return transact(steps);
      } finally {
        database.exec("PRAGMA synchronous = NORMAL");
      }
    },
    close: async () => database.close(),
  });
}
