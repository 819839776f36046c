import type { Entry } from "./entry.ts";
import { isFull, isSameVersion, phaseOf, type Store, type WriteResult } from "./store.ts";

export type Value = string | number | null;
export type Row = Readonly<Record<string, unknown>>;

/** One statement with `$1`-style parameters, which SQLite and PostgreSQL both read. */
export type Statement = readonly [sql: string, ...parameters: Value[]];

/** Statements that must run as one. Each is yielded, and its rows come back. */
export type Transaction<T> = Generator<Statement, T, readonly Row[]>;

/** What a database must give. The steps are a generator, so that SQLite can run them without a pause. */
export interface Database {
  /** An expression for the database's own time, in whole epoch milliseconds. */
  readonly now: string;
  query(statement: Statement): Promise<readonly Row[]>;
  /** Transactions with the same `lock` never overlap. */
  transact<T>(
    steps: Transaction<T>,
    options: { readonly lock: string; readonly durable: boolean },
  ): Promise<T>;
  close(): Promise<void>;
}

/**
 * The stored format. Step N takes a database from version N to N + 1, so add steps and never edit one.
 * `entry` is the JSON of an `Entry`; the other columns repeat what queries need.
 */
export const MIGRATIONS: readonly string[] = [
  `CREATE TABLE oked_entries (
     key TEXT PRIMARY KEY, marker TEXT NOT NULL, revision INTEGER NOT NULL, sandbox_id TEXT NOT NULL,
     phase TEXT NOT NULL, owner TEXT NOT NULL, topic TEXT, refused_at BIGINT, expires_at BIGINT NOT NULL,
     entry TEXT NOT NULL);
   CREATE INDEX oked_entries_usage ON oked_entries (sandbox_id, phase) WHERE phase <> 'closed';
   CREATE INDEX oked_entries_owner ON oked_entries (owner) WHERE phase = 'open';
   CREATE INDEX oked_entries_refusal ON oked_entries (topic, refused_at) WHERE refused_at IS NOT NULL;
   CREATE INDEX oked_entries_expiry ON oked_entries (expires_at);
   CREATE TABLE oked_leases (owner TEXT PRIMARY KEY, until BIGINT NOT NULL);`,
];

const GET = "SELECT entry FROM oked_entries WHERE key = $1";
const INSERT = `INSERT INTO oked_entries VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)
  ON CONFLICT DO NOTHING RETURNING revision`;
const UPDATE = `UPDATE oked_entries SET marker = $2, revision = $3, sandbox_id = $4, phase = $5, owner = $6,
  topic = $7, refused_at = $8, expires_at = $9, entry = $10
  WHERE key = $1 AND marker = $11 AND revision = $12 RETURNING revision`;
/** SQLite uses a partial index only where the query repeats its condition. */
const COUNT_OF_SANDBOX = "SELECT count(*) FROM oked_entries WHERE sandbox_id = $1 AND phase <> 'closed'";
const USAGE = `SELECT (${COUNT_OF_SANDBOX} AND phase = 'open') AS open, (${COUNT_OF_SANDBOX} AND phase = 'settled') AS settled`;
const LAST_REFUSAL =
  "SELECT max(refused_at) AS at FROM oked_entries WHERE topic = $1 AND refused_at IS NOT NULL";
const COUNT = `SELECT (SELECT count(*) FROM oked_entries) AS entries,
  (SELECT count(*) FROM oked_entries WHERE phase = 'open') AS open`;

export function createSqlStore(database: Database): Store {
  const lease = `INSERT INTO oked_leases VALUES ($1, ${database.now} + $2)
    ON CONFLICT (owner) DO UPDATE SET until = excluded.until`;
  const orphans = `SELECT entry FROM oked_entries
    WHERE phase = 'open' AND owner NOT IN (SELECT owner FROM oked_leases WHERE until > ${database.now})`;

  return {
    get: async (key) => (await database.query([GET, key])).map(entryOf)[0],
    async compareAndSet(current, next, { durable = false, maxOpen } = {}) {
      if (!durable && maxOpen === undefined) return resultOf(await database.query(write(current, next)));
      return database.transact(writeWithin(maxOpen, current, next), { lock: next.sandboxId, durable });
    },
    async lastRefusal(topic) {
      const [row] = await database.query([LAST_REFUSAL, topic]);
      return row?.["at"] ? Number(row["at"]) : undefined;
    },
    lease: async (owner, forMs) => void (await database.query([lease, owner, Math.ceil(forMs)])),
    orphans: async () => (await database.query([orphans])).map(entryOf),
    async sweep(now) {
      await database.query(["DELETE FROM oked_entries WHERE expires_at <= $1", Math.floor(now)]);
      await database.query([`DELETE FROM oked_leases WHERE until <= ${database.now}`]);
    },
    async count() {
      const [row] = await database.query([COUNT]);
      return { entries: Number(row?.["entries"]), open: Number(row?.["open"]) };
    },
    close: () => database.close(),
  };
}

function* writeWithin(
  maxOpen: number | undefined,
  current: Entry | undefined,
  next: Entry,
): Transaction<WriteResult> {
  if (maxOpen !== undefined) {
    const [usage] = yield [USAGE, next.sandboxId];
    if (isFull({ open: Number(usage?.["open"]), settled: Number(usage?.["settled"]) }, maxOpen)) {
      // The last slot may have gone to this very request, sent twice at once.
      const [stored] = (yield [GET, next.key]).map(entryOf);
      return isSameVersion(stored, current) ? "full" : "conflict";
    }
  }
  return resultOf(yield write(current, next));
}

function write(current: Entry | undefined, next: Entry): Statement {
  const columns = [
    next.key,
    next.marker,
    next.revision,
    next.sandboxId,
    phaseOf(next),
    next.owner,
    next.question?.topic ?? null,
    next.refusedAt === null ? null : Math.floor(next.refusedAt),
    Math.ceil(next.expiresAt),
    JSON.stringify(next),
  ];
  return current ? [UPDATE, ...columns, current.marker, current.revision] : [INSERT, ...columns];
}

function resultOf(changed: readonly Row[]): WriteResult {
  return changed.length > 0 ? "stored" : "conflict";
}

function entryOf(row: Row): Entry {
  return JSON.parse(String(row["entry"])) as Entry;
}
