import type { Database } from "./database.ts";
import type { Groups } from "./groups.ts";
import { checkedName } from "./names.ts";
import { hashOf, newCode, newSecret } from "./secrets.ts";

/** Who is asking. */
export interface Caller {
  readonly id: string;
  readonly group: string;
}

export interface ApiKey extends Caller {
  readonly label: string;
  readonly createdAt: number;
}

export interface ApiKeys {
  /** The secret is returned here and nowhere else. */
  issue(group: string, label?: string): ApiKey & { readonly secret: string };
  /** A key that is never stored, and ends with this process. The group's cards and chain outlive it. */
  lend(group: string): string;
  list(): ApiKey[];
  /** False if there is no key of this id. */
  revoke(id: string): boolean;
  holder(secret: string): Caller | undefined;
}

const SELECT = `SELECT id, group_name AS "group", label, created_at AS createdAt FROM api_keys`;

export function createApiKeys(database: Database, groups: Groups): ApiKeys {
  const lent = new Map<string, Caller>();
  return {
    issue(group, label) {
      const key = {
        id: `key_${newCode(5).toLowerCase()}`,
        group: checkedName("A group's name", group),
        label: label === undefined ? "" : checkedName("A key's label", label),
        createdAt: Date.now(),
      };
      const secret = `oked_${newSecret()}`;
      groups.idOf(key.group);
      database.run("INSERT INTO api_keys VALUES (:id, :hash, :group, :label, :createdAt)", {
        ...key,
        hash: hashOf(secret),
      });
      return { ...key, secret };
    },

    lend(group) {
      const secret = `oked_${newSecret()}`;
      groups.idOf(group);
      lent.set(hashOf(secret), { id: "embedded", group });
      return secret;
    },

    list: () => database.all<ApiKey>(`${SELECT} ORDER BY rowid`),
    revoke: (id) => database.run("DELETE FROM api_keys WHERE id = :id", { id: id.trim().toLowerCase() }) > 0,

    holder(secret) {
      const hash = hashOf(secret);
      return lent.get(hash) ?? database.get<ApiKey>(`${SELECT} WHERE hash = :hash`, { hash });
    },
  };
}
