import type { Json, JsonObject } from "@oked-openshell/request";
import { type Entry, type MutationEntry, restEntry } from "../catalog/catalog.ts";
import { andThen, type Context } from "../context.ts";
import { asList, asObject, asText, isAbsent } from "../values.ts";
import type { Call } from "./call.ts";
import { nodeTarget, withNames } from "./nodes.ts";

type Write = Omit<Call, "risk">;

/** Lists of ids that are worth a lookup, since a rule or a person goes by their names. */
const NAMED_IDS = new Set(["labelIds", "assigneeIds", "actorIds", "userIds"]);

/** The mutations that need more than new names to read as their REST twins. */
const RESHAPED: Readonly<Record<string, (write: Write, input: JsonObject) => Write[]>> = {
  "graphql.updateRefs": refUpdates,
  "graphql.createCommitOnBranch": (write, input) => [commitOnBranch(write, input)],
  "graphql.createLinkedBranch": (write, input) => [linkedBranch(write, input)],
  "graphql.createDeployment": (write) => [{ ...write, args: { ...write.args, ref: branchOf(write) } }],
};

export function restName({ renames = {} }: MutationEntry, input: string): string {
  const renamed = Object.hasOwn(renames, input) ? renames[input] : undefined;
  return renamed ?? input.replaceAll(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
}

/** A mutation as the REST writes that would do the same. */
export function writesOf(context: Context, site: string, entry: MutationEntry, input: JsonObject): Write[] {
  const args = new Map<string, Json>();
  for (const [key, sent] of Object.entries(input)) {
    if (key === "clientMutationId" || key === entry.ids[0]) continue;
    // GitHub refuses an input that it lacks, but a newer server may have it. It must not pose as a known one.
    const name = entry.inputs.includes(key) ? restName(entry, key) : `input.${key}`;
    const value =
      NAMED_IDS.has(key) && !isAbsent(sent) ? withNames(context, site, asList(sent)) : inRestCase(key, sent);
    const earlier = args.get(name);
    args.set(name, earlier === undefined ? value : [...asList(earlier), ...asList(value)]);
  }
  const target = nodeTarget(context, site, input, entry.ids);
  const write = {
    context,
    entry,
    target,
    params: {},
    args: { ...Object.fromEntries(args), ...entry.implies },
  };
  return RESHAPED[entry.name]?.(write, input) ?? [write];
}

/** REST spells these enums in lower case. */
function inRestCase(key: string, value: Json): Json {
  return typeof value === "string" && /^(?:state|stateReason|mergeMethod|visibility)$/.test(key)
    ? value.toLowerCase()
    : value;
}

const twinEntries = new Map<string, Entry>();

/** The mutation, as another REST operation than its usual twin. */
function entryAs({ name }: Entry, operation: Parameters<typeof restEntry>[0]): Entry {
  const key = `${name} ${operation}`;
  const entry = twinEntries.get(key) ?? { ...restEntry(operation), name };
  twinEntries.set(key, entry);
  return entry;
}

function refUpdates(write: Write, input: JsonObject): Write[] {
  const updates = asList(input["refUpdates"]).map(asObject);
  const isZero = (id: Json | undefined): boolean =>
    /^0+$/.test(typeof id === "number" ? String(id) : (asText(id) ?? ""));
  return (updates.length > 0 ? updates : [{}]).map(
    ({ name = null, afterOid = null, beforeOid, force = false }) => {
      const operation = isZero(afterOid)
        ? "git.deleteRef"
        : isZero(beforeOid)
          ? "git.createRef"
          : "git.updateRef";
      const ref = asText(name) ?? { unknown: "The ref's name is not text." };
      const args: JsonObject = isZero(afterOid) ? { ref: name } : { ref: name, sha: afterOid, force };
      return { ...write, entry: entryAs(write.entry, operation), target: { ...write.target, ref }, args };
    },
  );
}

/** The branch is named by a ref's id, or by repository and name. With both, either might count. */
function commitOnBranch(write: Write, input: JsonObject): Write {
  const { context, target } = write;
  const branch = asObject(input["branch"]);
  const { id, repositoryNameWithOwner: repo, branchName } = branch;
  const both = { unknown: "The branch is named in two ways." };
  const named = {
    ...target,
    repo: asText(repo) ?? { unknown: "No repository is named." },
    ref: asText(branchName)?.replace(/^(?:(?:refs\/)?heads\/)?/, "refs/heads/") ?? {
      unknown: "No branch is named.",
    },
  };
  const byId = isAbsent(repo) && isAbsent(branchName);
  const { additions, deletions } = asObject(input["fileChanges"]);
  const { headline, body } = asObject(input["message"]);
  const onlyDeletes = asList(additions).length === 0 && asList(deletions).length > 0;
  return {
    ...write,
    entry: onlyDeletes ? entryAs(write.entry, "repos.deleteFile") : write.entry,
    target: isAbsent(id)
      ? named
      : byId
        ? nodeTarget(context, target.site, branch, ["id"])
        : { ...target, repo: both, ref: both },
    args: {
      message: [headline, body].map(asText).filter(Boolean).join("\n\n"),
      additions: asList(additions),
      deletions: asList(deletions),
    },
  };
}

/** The branch is made in `repositoryId` if that is given, and GitHub names it if the agent does not. */
function linkedBranch(write: Write, input: JsonObject): Write {
  const { name } = input;
  const target = nodeTarget(write.context, write.target.site, input, ["repositoryId", "issueId"]);
  const ref = typeof name === "string" ? name.replace(/^(?:refs\/heads\/)?/, "refs/heads/") : null;
  return { ...write, target, args: { ...write.args, ref } };
}

function branchOf({ target }: Write): Json {
  const name = andThen(target.ref, (ref) => ref.replace(/^refs\/heads\//, ""));
  return typeof name === "string" ? name : null;
}
