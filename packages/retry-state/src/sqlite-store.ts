import { closeSync, fsync, openSync } from "node:fs";
import type { StatementSync } from "node:sqlite";
import { setImmediate } from "node:timers/promises";
import { promisify } from "node:util";
import { createGroupCommit } from "./group-commit.ts";
import { createSqlStore, type Row, type Statement, type Transaction, type Value } from "./sql-store.ts";
import { type OnSetAside, openStateFile } from "./sqlite-file.ts";
import type { Store } from "./store.ts";

/** Waiting for another process's lock holds the event loop, so it must be short. */
const LOCK_WAIT_MS = 250;

const sync = promisify(fsync);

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
  // SQLite keeps this file for as long as any connection is open, and takes no lock on it.
  const writeAheadLog = openSync(`${database.location()}-wal`, "r+");
  const prepared = new Map<string, StatementSync>();

  function run([sql, ...parameters]: Statement): Row[] {
    let statement = prepared.get(sql);
    if (!statement) prepared.set(sql, (statement = database.prepare(sql)));
    // To SQLite `$1` is a name. Its own numbered form, `?1`, cannot be bound on Node 22.19.
    const named: Record<string, Value> = {};
    for (const [index, value] of parameters.entries()) named[`$${index + 1}`] = value;
    return statement.all(named);
  }

  const commit = createGroupCommit(run, () => database.isTransaction);

  return createSqlStore({
    now: "CAST(unixepoch('subsec') * 1000 AS INTEGER)",
    query: async (statement) =>
      statement[0].startsWith("SELECT") ? run(statement) : commit(only(statement)),
    async transact(steps, { durable }) {
      const result = await commit(steps);
      // This is the sync that `synchronous = FULL` would add to the commit, made off the event loop.
      if (durable) await sync(writeAheadLog);
      return result;
    },
    async close() {
      // Writes that are still queued go first.
      await setImmediate();
      database.close();
      closeSync(writeAheadLog);
    },
  });
}

function* only(statement: Statement): Transaction<readonly Row[]> {
  return yield statement;
}
