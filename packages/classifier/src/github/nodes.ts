import type { Json, JsonObject } from "@oked-openshell/request";
import { andThen, type Context, isUnknown, known, type Lookup } from "../context.ts";
import type { GithubNode } from "../facts.ts";
import { inWords, isAbsent } from "../values.ts";
import type { Target } from "./call.ts";

/** A card shows no more names than this, and each could cost a lookup. */
const MAX_NAMED_IDS = 20;

/** Ids that each lead to the pull request under review, so that any one of them could decide which it is. */
const OF_ONE_PULL = /^(?:pullRequest|inReplyTo)/;

function nodeOf(context: Context, site: string, id: Json | undefined): Lookup<GithubNode> {
  return typeof id === "string"
    ? context.ask({ site, type: "node", id })
    : { unknown: "The id is not text." };
}

function repoOf(node: Lookup<GithubNode>): Lookup<string> {
  return andThen(node, ({ repo }) => repo ?? { unknown: "GitHub does not say where the id belongs." });
}

function agreed(nodes: readonly Lookup<GithubNode>[]): Lookup<GithubNode> {
  if (nodes.includes(undefined)) return undefined;
  const places = nodes.map(known).map((node) => node && "number" in node && `${node.repo}#${node.number}`);
  if (new Set(places).size === 1) return nodes[0];
  return nodes.find(isUnknown) ?? { unknown: "The ids name different pull requests." };
}

/** What a mutation's ids name. The first is the subject, but the server may go by any of them. */
export function nodeTarget(
  context: Context,
  site: string,
  input: JsonObject,
  names: readonly string[],
): Target {
  const ids = names.map((name) => input[name]).filter((id) => !isAbsent(id));
  if (ids.length === 0) return { site, repo: null, pull: () => ({ unknown: "No pull request is named." }) };
  const nodes = ids.map((id) => nodeOf(context, site, id));
  const first = names.every((name) => OF_ONE_PULL.test(name)) ? agreed(nodes) : nodes[0];
  const node = known(first);
  const refs = nodes.map((each) =>
    andThen(each, (found) => (found.type === "ref" ? found.ref : { unknown: "The id does not name a ref." })),
  );
  return {
    site,
    repo: repoOf(first),
    otherRepos: nodes.slice(1).map(repoOf),
    label:
      node?.type === "other" && node.name !== undefined
        ? node.name
        : node
          ? undefined
          : `id ${inWords(ids[0])}`,
    ...((!node || (node.type === "other" && node.name === undefined)) && { nodeId: ids[0] }),
    ref: refs.find((ref) => !isUnknown(ref)) ?? refs.at(-1),
    ...(node && "number" in node && { number: node.number, isPull: node.type === "pull" }),
    ...(node && "title" in node && { title: node.title }),
    ...(node?.type === "repository" && { defaultBranch: node.defaultBranch }),
    isDiscussion: node?.type === "discussion",
    pull: () =>
      andThen(first, (found) => {
        if (found.type === "pull") return found;
        if (found.type !== "other" || !found.repo || !found.number)
          return { unknown: "The id names no pull request." };
        return context.ask({ site, type: "pull", repo: found.repo, number: found.number });
      }),
  };
}

/** Labels and people by name, as REST has them. An id that is not resolved stays as it is. */
export function withNames(context: Context, site: string, ids: readonly Json[]): Json[] {
  return ids.map((id, index) => {
    const node = index < MAX_NAMED_IDS ? known(nodeOf(context, site, id)) : undefined;
    return (node?.type === "other" && node.name) || id;
  });
}
