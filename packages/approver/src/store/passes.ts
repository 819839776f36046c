import { LIMITS } from "../limits.ts";
import type { Person } from "../surface.ts";
import type { Database } from "./database.ts";
import type { People } from "./people.ts";
import { hashOf, newCode, newSecret } from "./secrets.ts";

const KINDS = {
  sign_in: { lifeMs: LIMITS.signInLinkMs, make: newSecret },
  link_code: { lifeMs: LIMITS.linkCodeMs, make: () => newCode(10) },
  session: { lifeMs: LIMITS.sessionMs, make: () => `${newSecret()}.${newSecret()}` },
};

type Purpose = keyof typeof KINDS;

/** Expiring secrets that stand for a person. Only their hashes are kept. */
export interface Passes {
  issue(purpose: Purpose, person: Person): string;
  holder(purpose: Purpose, secret: string): Person | undefined;
  /** As `holder`, but it works once. */
  spend(purpose: Purpose, secret: string): Person | undefined;
}

export function createPasses(database: Database, people: People): Passes {
  const passes: Passes = {
    issue(purpose, { id }) {
      const { lifeMs, make } = KINDS[purpose];
      const secret = make();
      const now = Date.now();
      database.transaction(() => {
        database.run("DELETE FROM passes WHERE expires_at <= :now", { now });
        const values = { hash: hashOf(secret), purpose, id, end: now + lifeMs };
        database.run("INSERT INTO passes VALUES (:hash, :purpose, :id, :end)", values);
      });
      return secret;
    },

    holder(purpose, secret) {
      const row = database.get<{ person_id: string }>(
        "SELECT person_id FROM passes WHERE hash = :hash AND purpose = :purpose AND expires_at > :now",
        { hash: hashOf(secret), purpose, now: Date.now() },
      );
      return row && people.find(row.person_id);
    },

    spend(purpose, secret) {
      // Read first, so that a stranger's guesses never take the write lock.
      const person = passes.holder(purpose, secret);
      const isFirst =
        person && database.run("DELETE FROM passes WHERE hash = :hash", { hash: hashOf(secret) });
      return isFirst ? person : undefined;
    },
  };
  return passes;
}
