import { chmodSync, closeSync, existsSync, mkdirSync, openSync } from "node:fs";
import { dirname } from "node:path";
import type { DatabaseSync, SQLInputValue, StatementSync } from "node:sqlite";
import { ApproverError, messageOf } from "../errors.ts";
import { MIGRATIONS } from "./schema.ts";

/** "OKap", in the file's header. */
const APPLICATION_ID = 0x4f4b6170;
/** For another process's transaction, which takes milliseconds. */
const LOCK_WAIT_MS = 5000;

type Values = Record<string, SQLInputValue>;

export interface Database {
  readonly sqlite: DatabaseSync;
  get<Row>(sql: string, values?: Values): Row | undefined;
  all<Row>(sql: string, values?: Values): Row[];
  /** Returns how many rows changed. */
  run(sql: string, values?: Values): number;
  /** Holds the file's write lock throughout, and is on disk when it returns. It may be nested. */
  transaction<T>(work: () => T): T;
  /** Brings one owner's tables up to date, and refuses those of a newer release. */
  migrate(owner: string, migrations: readonly string[]): void;
}

/** A file that is not ours is refused and never replaced, since ours holds the signing key and the receipts. */
export function openDatabase(path: string): Database {
  let sqlite: DatabaseSync | undefined;
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    if (!existsSync(path)) closeSync(openSync(path, "a", 0o600));
    // Not imported, or Node 22 would warn everyone who imports this package.
    sqlite = new (process.getBuiltinModule("node:sqlite").DatabaseSync)(path, { timeout: LOCK_WAIT_MS });
    const database = wrap(sqlite);
    database.transaction(() => {
      claim(database);
      // Before any secret is written. The journals take their mode from this file.
      chmodSync(path, 0o600);
      database.migrate("approver", MIGRATIONS);
    });
    switchToWal(sqlite);
    return database;
  } catch (cause) {
    sqlite?.close();
    throw new ApproverError(`The approver's file ${path} cannot be used (${messageOf(cause)}).`, { cause });
  }
}

function claim(database: Database): void {
  if (database.get<{ application_id: number }>("PRAGMA application_id")?.application_id === APPLICATION_ID)
    return;
  if (database.get("SELECT 1 FROM sqlite_schema")) throw new Error("it is another program's database");
  database.sqlite.exec(`
    PRAGMA application_id = ${APPLICATION_ID};
    CREATE TABLE versions (owner TEXT PRIMARY KEY, version INTEGER NOT NULL) STRICT`);
}

/** This one statement ignores the lock timeout, which matters when two processes make the file together. */
function switchToWal(sqlite: DatabaseSync, until = performance.now() + LOCK_WAIT_MS): void {
  while (true) {
    try {
      return sqlite.exec("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL");
    } catch (error) {
      if (!messageOf(error).includes("locked") || performance.now() > until) throw error;
    }
  }
}

function wrap(sqlite: DatabaseSync): Database {
  const statements = new Map<string, StatementSync>();
  function prepared(sql: string): StatementSync {
    const statement = statements.get(sql) ?? sqlite.prepare(sql);
    statements.set(sql, statement);
    return statement;
  }

  const database: Database = {
    sqlite,
    get: <Row>(sql: string, values: Values = {}) => prepared(sql).get(values) as Row | undefined,
    all: <Row>(sql: string, values: Values = {}) => prepared(sql).all(values) as Row[],
    run: (sql, values = {}) => Number(prepared(sql).run(values).changes),

    transaction(work) {
      if (sqlite.isTransaction) return work();
      sqlite.exec("BEGIN IMMEDIATE");
      try {
        const result = work();
        sqlite.exec("COMMIT");
        return result;
      } finally {
        if (sqlite.isTransaction) sqlite.exec("ROLLBACK");
      }
    },

    migrate(owner, migrations) {
      database.transaction(() => {
        const sql = "SELECT version FROM versions WHERE owner = :owner";
        const version = database.get<{ version: number }>(sql, { owner })?.version ?? 0;
        if (version === migrations.length) return;
        if (version > migrations.length) {
          throw new ApproverError(`a newer release wrote its ${owner} tables, in format ${version}`);
        }
        for (const migration of migrations.slice(version)) sqlite.exec(migration);
        database.run("REPLACE INTO versions VALUES (:owner, :version)", {
          owner,
          version: migrations.length,
        });
      });
    },
  };
  return database;
}
