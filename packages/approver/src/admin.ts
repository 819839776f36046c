import type { ApproverOptions } from "./approver.ts";
import { ApproverError } from "./errors.ts";
import { savedDashboardUrl, signInLinkFor, urlOf } from "./links.ts";
import type { ApiKeys } from "./store/api-keys.ts";
import { openStore } from "./store/index.ts";
import type { Ledger } from "./store/ledger.ts";
import type { Person } from "./surface.ts";

/** A name that is wrong or taken throws `ApproverError`. Where a name is optional, none means the lone owner. */
export interface Admin {
  /** Null for `groups` means all, those made later too. */
  addPerson(name: string, groups: readonly string[] | null): Person;
  /** Ends their links, sessions and linked accounts. Their receipts stay. */
  removePerson(name: string): Person;
  people(): Person[];
  /** The groups that a gate has served, or that have had a key. */
  groups(): string[];
  signInLink(name?: string): string;
  /** A one-time code that links an account on another surface, such as Telegram, to this person. */
  linkCode(name?: string): string;
  readonly apiKeys: Pick<ApiKeys, "issue" | "list" | "revoke">;
  /** The chains of these groups, or of all. Read the zip before closing. */
  export(groups?: readonly string[]): ReturnType<Ledger["bundle"]>;
  close(): void;
}

/**
 * Manages people and keys in an approver's file, whether or not the service is running. Changes hold at
 * once. It asks for no credentials: whoever can write the file is in charge.
 *
 * @example
 * const admin = openAdmin({ dataFile, listen });
 * admin.addPerson("Dana", ["core-team"]);
 * console.log(admin.signInLink("Dana"));
 */
export function openAdmin(options: Pick<ApproverOptions, "dataFile" | "listen" | "publicUrl">): Admin {
  const store = openStore(options.dataFile);
  const { people, groups } = store;

  function personFor(name: string | undefined): Person {
    const person = name === undefined ? people.loneOwner() : people.named(name);
    if (person) return person;
    const known = people.list().map((each) => each.name);
    const problem = name === undefined ? "Say whom it is for" : `Nobody is named ${JSON.stringify(name)}`;
    throw new ApproverError(`${problem}. ${inWords("people", known)}`);
  }

  return {
    addPerson: (name, scope) => people.add(name, scope),
    removePerson(name) {
      const person = personFor(name);
      people.remove(person.id);
      return person;
    },
    people: () => people.list(),
    groups: () => groups.names(null),
    signInLink(name) {
      const url = options.publicUrl?.replace(/\/+$/, "") ?? savedDashboardUrl(store) ?? urlOf(options.listen);
      return signInLinkFor(store, url, personFor(name));
    },
    linkCode: (name) => store.passes.issue("link_code", personFor(name)),
    apiKeys: store.apiKeys,
    export(names) {
      const known = groups.names(null);
      const unknown = names?.find((name) => !known.includes(name));
      if (unknown === undefined) return store.ledger.bundle(groups.names(names ?? null));
      throw new ApproverError(`No group is named ${JSON.stringify(unknown)}. ${inWords("groups", known)}`);
    },
    close: () => store.close(),
  };
}

function inWords(noun: string, names: readonly string[]): string {
  return names.length > 0 ? `The ${noun} are: ${names.join(", ")}.` : `There are no ${noun} yet.`;
}
