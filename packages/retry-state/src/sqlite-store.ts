import type { StatementSync } from "node:sqlite";
import { createSqlStore, type Row, type Statement, type Transaction } from "./sql-store.ts";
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
    if (!statement) prepared.set(sql, (statement = database.prepare(sql.replaceAll("$", "?"))));
    return statement.all(...parameters);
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
