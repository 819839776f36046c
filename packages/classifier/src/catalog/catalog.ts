import { MUTATIONS, QUERY_FIELDS } from "../generated/graphql.ts";
import { REST_WRITES } from "../generated/rest.ts";
import { compileGlobs } from "../globs.ts";
import { once } from "../once.ts";
import { FAMILIES, type Family } from "./families.ts";
import { RENAMED, type Twin, TWINS } from "./twins.ts";

/** One way to ask GitHub for a write. Names here lack the `github.` prefix. */
export interface Entry {
  readonly operation: string;
  /** This route's own name: Octokit's, or `graphql.<rootField>`. */
  readonly name: string;
  readonly summary: string;
  readonly deletes: boolean;
}

export interface RestEntry extends Entry {
  readonly method: string;
  readonly path: string;
}

export interface MutationEntry extends Entry, Twin {
  /** The inputs that name a thing in a repository, the main one first. */
  readonly ids: readonly string[];
  readonly inputs: readonly string[];
}

/** Git LFS is in no description of GitHub's. */
export const LFS_UPLOAD = lfsEntry("upload", "Upload files to Git LFS", "objects/batch");
export const LFS_LOCK = lfsEntry("lock", "Lock or unlock a file in Git LFS", "locks");

function lfsEntry(verb: string, summary: string, endpoint: string): RestEntry {
  const name = `lfs.${verb}`;
  const path = `/{owner}/{repo}.git/info/lfs/${endpoint}`;
  return { operation: name, name, summary, deletes: false, method: "POST", path };
}

export const restEntries: () => readonly RestEntry[] = once(() =>
  REST_WRITES.map(([method, path, name, summary]) => {
    const deletes = method === "DELETE" || /\.(?:delete|remove|bulkRemove)/.test(name);
    return { operation: RENAMED[name] ?? name, name, summary, deletes, method, path };
  }),
);

/** By root field. */
export const mutationEntries: () => ReadonlyMap<string, MutationEntry> = once(
  () => new Map(MUTATIONS.map(([field, ids, inputs]) => [field, mutationEntry(field, ids, inputs)])),
);

const byOctokitName = once(() => new Map(restEntries().map((entry) => [entry.name, entry])));

/** The REST route of an operation that the code names. */
export function restEntry(
  name: "git.createRef" | "git.updateRef" | "git.deleteRef" | "repos.deleteFile",
): Entry {
  const entry = byOctokitName().get(name);
  if (!entry) throw new Error(`GitHub's description no longer has ${name}.`);
  return entry;
}

function mutationEntry(field: string, ids: string, inputs: string): MutationEntry {
  const name = `graphql.${field}`;
  const twin = TWINS[field] ?? name;
  const rest = typeof twin === "string" ? { operation: twin } : twin;
  const route = byOctokitName().get(rest.operation);
  const words = field.replace("V2", "").replaceAll(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);
  return {
    ...rest,
    name,
    summary: words.charAt(0).toUpperCase() + words.slice(1),
    deletes: route?.deletes ?? /^(?:delete|remove)/.test(field),
    ids: namesIn(ids),
    inputs: namesIn(inputs),
  };
}

export function allEntries(): Entry[] {
  return [...restEntries(), ...mutationEntries().values(), LFS_UPLOAD, LFS_LOCK];
}

export function namesIn(text: string): string[] {
  return text.match(/\S+/g) ?? [];
}

const familyIndex = once(() => ({
  byName: new Map(FAMILIES.flatMap((family) => namesIn(family.operations).map((name) => [name, family]))),
  byPattern: FAMILIES.map((family) => ({
    family,
    covers: compileGlobs(namesIn(family.operations), { ignoreCase: false }),
  })),
}));

export function familyOf(operation: string): Family | undefined {
  const { byName, byPattern } = familyIndex();
  return byName.get(operation) ?? byPattern.find(({ covers }) => covers(operation))?.family;
}

/** The other names by which a rule may call an entry. */
export function aliasesOf({ operation, name }: Entry): string[] {
  const octokit = Object.keys(RENAMED).filter((old) => RENAMED[old] === operation && !old.endsWith("Async"));
  // A team's legacy routes do what its routes under an organization do.
  const current = name.replace(/MemberLegacy$/, "MembershipForUserLegacy").replace(/Legacy$/, "InOrg");
  const names = new Set([name, current.replace(".addMembership", ".addOrUpdateMembership"), ...octokit]);
  return [...names].filter((alias) => alias !== operation).map((alias) => `github.${alias}`);
}

/**
 * Every operation name and alias that an effect can have, but for the open-ended `http.<METHOD>`,
 * `mcp.<tool>` and mutations that GitHub has added since the catalog was generated.
 *
 * @example operationNames().includes("github.pulls.merge") // true
 */
export const operationNames: () => readonly string[] = once(() => {
  const names = allEntries().flatMap((entry) => [`github.${entry.operation}`, ...aliasesOf(entry)]);
  const queries = QUERY_FIELDS.map((field) => `github.graphql.${field}`);
  return [...new Set(["github.read", "mcp", ...names, ...queries])].sort();
});
