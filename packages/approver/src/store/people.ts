import { randomUUID } from "node:crypto";
import { ApproverError } from "../errors.ts";
import type { Person } from "../surface.ts";
import type { Database } from "./database.ts";
import { checkedName } from "./names.ts";

/** The person whom a lone user signs in as. */
export const OWNER = "owner";

/** The groups that someone may see. Null means all. */
export type Scope = Person["groups"];

export interface People {
  add(name: string, groups: Scope): Person;
  /** Their links, sessions and linked accounts go too. Their receipts stay. */
  remove(id: string): void;
  list(): Person[];
  find(id: string): Person | undefined;
  /** Ignores letter case. */
  named(name: string): Person | undefined;
  /** The owner, who is made on first use. Undefined once anyone else has been added. */
  loneOwner(): Person | undefined;
}

export function covers(scope: Scope, group: string): boolean {
  return scope === null || scope.includes(group);
}

const fold = (name: string): string => name.trim().normalize("NFKC").toLowerCase();

export function createPeople(database: Database): People {
  function select(clause: string, values?: Record<string, string>): Person[] {
    return database
      .all<{ id: string; name: string; group_names: string }>(`SELECT * FROM people ${clause}`, values)
      .map(({ id, name, group_names }) => ({ id, name, groups: JSON.parse(group_names) as Scope }));
  }

  const people: People = {
    add(text, scope) {
      const name = checkedName("A person's name", text);
      const groups = scope && [...new Set(scope.map((group) => checkedName("A group's name", group)))];
      const id = randomUUID();
      const values = { id, name, folded: fold(name), groups: JSON.stringify(groups) };
      const added = database.run(
        "INSERT OR IGNORE INTO people VALUES (:id, :name, :folded, :groups)",
        values,
      );
      if (!added) throw new ApproverError(`There is already a person named "${name}".`);
      return { id, name, groups };
    },
    remove: (id) => void database.run("DELETE FROM people WHERE id = :id", { id }),
    list: () => select("ORDER BY folded_name"),
    find: (id) => select("WHERE id = :id", { id })[0],
    named: (name) => select("WHERE folded_name = :name", { name: fold(name) })[0],
    loneOwner: () =>
      database.transaction(() => {
        const everyone = people.list();
        if (everyone.some(({ name }) => name !== OWNER)) return undefined;
        return everyone[0] ?? people.add(OWNER, null);
      }),
  };
  return people;
}
