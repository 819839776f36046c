import { type Github, startGithub } from "@oked-openshell/testkit/github";
import { type Oked, startOked } from "@oked-openshell/testkit/oked";
import { findPostgres, type Postgres, startPostgres } from "@oked-openshell/testkit/postgres";
import type { Terms } from "./check/history.ts";
import { itemAt } from "./item-at.ts";
import { type Replica, startReplica } from "./replica.ts";

export type StoreKind = "sqlite" | "postgres";

/** The servers under test, and all that they talk to. */
export interface World {
  readonly oked: Oked;
  readonly github: Github;
  readonly postgres: Postgres | undefined;
  readonly replicas: readonly Replica[];
  /** Adds a trigger to the database that undoes each spend and reports success. */
  loseSpends(): Promise<void>;
  close(): Promise<void>;
}

const REPLICAS = 3;
/** Low enough that busy runs push live cards off the end of the list. */
const PENDING_LIST_CAP = 40;

const LOSE_SPENDS = {
  sqlite: `CREATE TRIGGER lose_spends AFTER UPDATE ON oked_entries WHEN NEW.phase = 'closed' BEGIN
    UPDATE oked_entries SET revision = OLD.revision, phase = OLD.phase, entry = OLD.entry WHERE key = OLD.key; END`,
  postgres: `CREATE FUNCTION keep_old() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN OLD; END';
    CREATE TRIGGER lose_spends BEFORE UPDATE ON oked_entries FOR EACH ROW WHEN (NEW.phase = 'closed')
    EXECUTE FUNCTION keep_old()`,
};

function programsOfPostgres(): string {
  const programs = findPostgres();
  if (!programs) throw new Error("PostgreSQL's initdb is not on PATH. Add it, or pass --store sqlite.");
  return programs;
}

export async function startWorld(store: StoreKind, terms: Terms): Promise<World> {
  const postgres = store === "postgres" ? await startPostgres(programsOfPostgres()) : undefined;
  // The service outwaits the gate, so that a yes can come too late.
  const oked = await startOked({ windowMs: terms.windowMs * 1.5, pendingListCap: PENDING_LIST_CAP });
  const github = await startGithub({ record: false });
  const config = {
    oked: { api_url: oked.url },
    github: { api_url: github.url },
    approval: {
      pending_window_minutes: terms.windowMs / 60_000,
      grant_valid_minutes: terms.grantMs / 60_000,
      max_open_per_sandbox: terms.maxOpen,
      ...(postgres && { database_url_env: "DATABASE_URL" }),
    },
  };
  const env = {
    OKED_API_KEY: oked.apiKey,
    OKED_GITHUB_READ_TOKEN: github.token,
    DATABASE_URL: postgres?.url ?? "",
  };
  const replicas = await Promise.all(
    Array.from({ length: postgres ? REPLICAS : 1 }, () => startReplica(config, env)),
  );

  return {
    oked,
    github,
    postgres,
    replicas,
    async loseSpends() {
      if (postgres) return void (await postgres.sql(postgres.url, LOSE_SPENDS.postgres));
      const { DatabaseSync } = await import("node:sqlite");
      const database = new DatabaseSync(itemAt(replicas, 0).stateFile, { timeout: 5000 });
      database.exec(LOSE_SPENDS.sqlite);
      database.close();
    },
    async close() {
      await Promise.all(replicas.map((replica) => replica.close()));
      await Promise.all([oked.close(), github.close(), postgres?.close()]);
    },
  };
}
