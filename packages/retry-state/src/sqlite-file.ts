import { chmodSync, closeSync, existsSync, mkdirSync, openSync, renameSync } from "node:fs";
import { dirname } from "node:path";
import type { DatabaseSync } from "node:sqlite";
import { MIGRATIONS } from "./sql-store.ts";

/** "OKrs", in the header of every state file. */
const APPLICATION_ID = 0x4f4b7273;
const SQLITE_BUSY = 5;
const SQLITE_CORRUPT = 11;
const SQLITE_NOTADB = 26;
/** How long to wait for another process that is setting up the same file. */
const START_WAIT_MS = 5000;

/** The state file cannot be used, and replacing it would not help or would lose data. */
export class StateFileError extends Error {
  override readonly name = "StateFileError";
}

class ForeignFileError extends Error {}

export type OnSetAside = (error: Error, movedTo: string) => void;

/** Opens our file, or makes a new one after setting aside whatever else is there. */
export function openStateFile(path: string, onSetAside: OnSetAside): DatabaseSync {
  try {
    try {
      return open(path);
    } catch (error) {
      if (!isForeign(error)) throw error;
      onSetAside(error, setAside(path));
      return open(path);
    }
  } catch (error) {
    const reason = error instanceof Error ? error.message : String(error);
    throw new StateFileError(`The state file ${path} cannot be used (${reason}).`, { cause: error });
  }
}

function open(path: string): DatabaseSync {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  // SQLite would create the file readable by all, and gives its journals the same mode.
  if (!existsSync(path)) closeSync(openSync(path, "a", 0o600));
  // Loaded here so that importing this package does not print Node 22's warning about node:sqlite.
  const { DatabaseSync } = process.getBuiltinModule("node:sqlite");
  const database = new DatabaseSync(path, { timeout: START_WAIT_MS });
  try {
    migrate(database);
    chmodSync(path, 0o600);
    useWriteAheadLog(database);
    return database;
  } catch (error) {
    database.close();
    throw error;
  }
}

function migrate(database: DatabaseSync): void {
  const ask = (sql: string): unknown => Object.values(database.prepare(sql).get() ?? {})[0];
  database.exec("BEGIN IMMEDIATE");
  const isEmpty = ask("SELECT count(*) FROM sqlite_schema") === 0;
  if (!isEmpty && ask("PRAGMA application_id") !== APPLICATION_ID) {
    throw new ForeignFileError("the database belongs to another program");
  }
  if (ask("PRAGMA quick_check(1)") !== "ok") throw new ForeignFileError("the database is damaged");
  const version = isEmpty ? 0 : Number(ask("PRAGMA user_version"));
  if (version > MIGRATIONS.length) throw new Error(`a newer release wrote it, in format ${version}`);
  for (const migration of MIGRATIONS.slice(version)) database.exec(migration);
  database.exec(
    `PRAGMA application_id = ${APPLICATION_ID}; PRAGMA user_version = ${MIGRATIONS.length}; COMMIT`,
  );
}

/** SQLite does not wait for the lock that this switch needs, so two processes starting together must retry. */
function useWriteAheadLog(database: DatabaseSync): void {
  const giveUpAt = performance.now() + START_WAIT_MS;
  for (;;) {
    try {
      return database.exec("PRAGMA journal_mode = WAL");
    } catch (error) {
      if (sqliteCode(error) !== SQLITE_BUSY || performance.now() > giveUpAt) throw error;
    }
  }
}

function sqliteCode(error: unknown): number | undefined {
  return error instanceof Error && "errcode" in error ? Number(error.errcode) & 0xff : undefined;
}

function isForeign(error: unknown): error is Error {
  const code = sqliteCode(error);
  return error instanceof ForeignFileError || code === SQLITE_CORRUPT || code === SQLITE_NOTADB;
}

function setAside(path: string): string {
  const movedTo = `${path}.set-aside-${Date.now()}`;
  for (const suffix of ["", "-wal", "-shm"]) {
    if (existsSync(path + suffix)) renameSync(path + suffix, movedTo + suffix);
  }
  return movedTo;
}
