import { type ApiKeys, createApiKeys } from "./api-keys.ts";
import { type Approvals, createApprovals } from "./approvals.ts";
import { type Database, openDatabase } from "./database.ts";
import { createGroups, type Groups } from "./groups.ts";
import { createLedger, type Ledger } from "./ledger.ts";
import { createNotary, type Notary } from "./notary.ts";
import { createPasses, type Passes } from "./passes.ts";
import { createPeople, type People } from "./people.ts";
import { createSearch, type Search } from "./search.ts";

/** All that the approver keeps. It caches nothing, so several processes can share the file. */
export interface Store {
  readonly database: Database;
  readonly apiKeys: ApiKeys;
  readonly approvals: Approvals;
  readonly groups: Groups;
  readonly ledger: Ledger;
  readonly notary: Notary;
  readonly passes: Passes;
  readonly people: People;
  readonly search: Search;
  close(): void;
}

export function openStore(path: string): Store {
  const database = openDatabase(path);
  const groups = createGroups(database);
  const notary = createNotary(database);
  const people = createPeople(database);
  const search = createSearch(database);
  return {
    database,
    apiKeys: createApiKeys(database, groups),
    approvals: createApprovals(database, groups),
    groups,
    ledger: createLedger(database, groups, notary, search),
    notary,
    passes: createPasses(database, people),
    people,
    search,
    close: () => database.sqlite.close(),
  };
}
