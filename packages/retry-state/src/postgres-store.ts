import type { Pool, PoolClient } from "pg";
import { createSqlStore, MIGRATIONS, type Row, type Statement, type Transaction } from "./sql-store.ts";
import type { Store } from "./store.ts";

const MAX_CONNECTIONS = 10;
/** A call that takes longer has lost its agent already. Ending it frees the connection and its locks. */
const CALL_TIMEOUT_MS = 3000;
/** "OKrs": the first half of our advisory locks' keys. */
const LOCK_SPACE = 0x4f4b7273;
const UNDEFINED_TABLE = "42P01";

// Each step must see what the lock's last holder wrote, whatever the server's default isolation is.
const BEGIN = `BEGIN ISOLATION LEVEL READ COMMITTED;
  SET LOCAL idle_in_transaction_session_timeout = ${CALL_TIMEOUT_MS}`;
const BE_DURABLE = `SELECT set_config('synchronous_commit', 'on', true)
  WHERE current_setting('synchronous_commit') = 'off'`;

/**
 * A store that replicas share. It connects at first use, and again after every failure.
 * `onError` hears of connections that break while idle.
 *
 * @example
 * const store = openPostgresStore(process.env.DATABASE_URL, { onError: console.warn });
 */
export function openPostgresStore(url: string, options: { readonly onError: (error: Error) => void }): Store {
  const pooling = createPool(url, options.onError);
  let migrating: Promise<void> | undefined;

  async function whenReady<T>(use: (pool: Pool) => Promise<T>): Promise<T> {
    const pool = await pooling;
    migrating ??= transact(pool, migrate(), "", true).catch((error: unknown) => {
      migrating = undefined;
      throw error;
    });
    await migrating;
    return use(pool).catch((error: NodeJS.ErrnoException) => {
      // The database has come back empty, so the next call sets it up again.
      if (error.code === UNDEFINED_TABLE) migrating = undefined;
      throw error;
    });
  }

  return createSqlStore({
    now: "floor(extract(epoch FROM now()) * 1000)::bigint",
    query: (statement) => whenReady((pool) => run(pool, statement)),
    transact: (steps, { lock, durable }) => whenReady((pool) => transact(pool, steps, lock, durable)),
    close: async () => (await pooling).end(),
  });
}

async function createPool(url: string, onError: (error: Error) => void): Promise<Pool> {
  const { default: pg } = await import("pg");
  const pool = new pg.Pool({
    connectionString: url,
    application_name: "oked-openshell",
    max: MAX_CONNECTIONS,
    connectionTimeoutMillis: CALL_TIMEOUT_MS,
    query_timeout: CALL_TIMEOUT_MS,
    // That timeout is ours alone: the server would go on waiting for a lock, and keep the connection's slot.
    // It is no start-up parameter, since PgBouncer refuses those.
    // oxlint-disable-next-line typescript/no-misused-promises -- pg awaits it, though its types do not say so.
    onConnect: (client) => client.query(`SET statement_timeout = ${CALL_TIMEOUT_MS}`),
    keepAlive: true,
  });
  // A connection in use reports a break to its query as well, and an unheard error event ends the process.
  return pool.on("error", onError).on("connect", (client) => client.on("error", () => undefined));
}

async function run(connection: Pool | PoolClient, [sql, ...parameters]: Statement): Promise<Row[]> {
  return (await connection.query<Row>(sql, parameters)).rows;
}

async function transact<T>(pool: Pool, steps: Transaction<T>, lock: string, durable: boolean): Promise<T> {
  const client = await pool.connect();
  let committed = false;
  try {
    await client.query(durable ? `${BEGIN}; ${BE_DURABLE}` : BEGIN);
    await run(client, ["SELECT pg_advisory_xact_lock($1, hashtext($2))", LOCK_SPACE, lock]);
    let next = steps.next();
    while (!next.done) next = steps.next(await run(client, next.value));
    await client.query("COMMIT");
    committed = true;
    return next.value;
  } finally {
    // Dropping the connection rolls back, even when the server no longer answers.
    client.release(!committed);
  }
}

function* migrate(): Transaction<void> {
  yield ["CREATE TABLE IF NOT EXISTS oked_migrations (version INTEGER PRIMARY KEY)"];
  const [latest] = yield ["SELECT coalesce(max(version), 0) AS version FROM oked_migrations"];
  const version = Number(latest?.["version"]);
  if (version > MIGRATIONS.length)
    throw new Error(`a newer release wrote this database, in format ${version}`);
  for (const [index, migration] of MIGRATIONS.entries()) {
    if (index < version) continue;
    yield [migration];
    yield ["INSERT INTO oked_migrations VALUES ($1)", index + 1];
  }
}
