import { randomUUID } from "node:crypto";
import type { Database } from "./database.ts";
import { covers, type Scope } from "./people.ts";

export interface Groups {
  /** The `operator_id` of the group's receipts. A group is made on first use. */
  idOf(name: string): string;
  names(scope: Scope): string[];
}

export function createGroups(database: Database): Groups {
  return {
    idOf(name) {
      const find = (): string | undefined =>
        database.get<{ id: string }>("SELECT id FROM groups WHERE name = :name", { name })?.id;
      return database.transaction(() => {
        const id = find() ?? randomUUID();
        database.run("INSERT OR IGNORE INTO groups VALUES (:name, :id)", { name, id });
        return id;
      });
    },
    names: (scope) =>
      database
        .all<{ name: string }>("SELECT name FROM groups ORDER BY name")
        .map(({ name }) => name)
        .filter((name) => covers(scope, name)),
  };
}
