import { hash } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import {
  type CanonicalRequest,
  canonicalize,
  type Content,
  type GraphqlField,
  type Json,
  MAX_BODY_BYTES,
} from "@oked-openshell/request";
import { mutationEntries } from "../catalog/catalog.ts";
import { sendsPlaceholder } from "../doubts.ts";
import { asObject, bodyFields } from "../values.ts";
import { editBody } from "./encoding.ts";
import { PIN_INPUT, pinGraphql } from "./graphql.ts";
import { isVerbatimObject, parseVerbatim } from "./json-edit.ts";

const WORD = /^\w+$/;

const pinnable = new WeakMap<CanonicalRequest, boolean>();

/** The commit that the agent itself named, if GitHub is sure to hold the merge to it. */
export function agentPin(request: CanonicalRequest, sha: Json | undefined): string | undefined {
  const { type } = request.content;
  const isSure = (type === "json" || type === "graphql") && isPlain(request);
  return isSure && typeof sha === "string" && WORD.test(sha) ? sha : undefined;
}

/** Tries it, so that a card never promises a pin that the retry would fail to add. */
export function canPin(request: CanonicalRequest): boolean {
  if (!pinnable.has(request)) {
    // Each pull request gets a commit of its own, as two of them may share one variable.
    const trial = mergeInputs(request).map((input) => hash("sha1", JSON.stringify(input.pull ?? null)));
    try {
      pinMerges(request, trial);
      pinnable.set(request, true);
    } catch {
      pinnable.set(request, false);
    }
  }
  return pinnable.get(request) === true;
}

/**
 * Returns the body with each merge held to a commit, so that GitHub refuses a head that has moved, or
 * undefined when nothing need change. `commits` has the `pin.commit` of each effect that has a `pin`, in
 * order. A pin that the agent sent stays. It throws if a commit cannot be added, and does not check
 * that a REST request is a merge.
 *
 * @example pinMerges(request, action.effects.flatMap(({ pin }) => (pin ? [pin.commit] : [])))
 */
export function pinMerges(
  request: CanonicalRequest,
  commits: readonly (string | null)[],
): Uint8Array | undefined {
  if (commits.every((commit) => commit === null)) return undefined;
  const merges = mergeInputs(request);
  if (merges.length !== commits.length) throw new Error("The commits do not match the request's merges.");
  const wanted = merges.map(({ sha }, index) =>
    agentPin(request, sha) ? undefined : (commits[index] ?? undefined),
  );
  if (wanted.every((commit) => commit === undefined)) return undefined;
  if (!wanted.every((commit) => commit === undefined || WORD.test(commit)))
    throw new Error("A pin is not a commit id.");
  if (!isPlain(request)) throw new Error("A request that could be read two ways cannot be pinned.");

  const { body, expected } =
    request.content.type === "graphql" ? pinMutations(request, wanted) : pinRest(request, wanted[0]);
  const { route, host } = request;
  const site = "site" in route ? route.site : host;
  const pinned = canonicalize({ ...request, body }, { enterpriseHosts: [site] });
  const isSound =
    body.length <= MAX_BODY_BYTES &&
    isPlain(pinned) &&
    sendsPlaceholder(pinned) === sendsPlaceholder(request) &&
    isDeepStrictEqual(meaningOf(pinned.content), expected);
  if (!isSound) throw new Error("The pin could not be added without changing something else.");
  return body;
}

/** A `sha` in the query might outrank ours, and a list under that name might replace it. */
function isPlain({ ambiguities, params, content }: CanonicalRequest): boolean {
  const rivals = [...Object.keys(params), ...(content.type === "form" ? Object.keys(content.value) : [])];
  return (
    ambiguities.length === 0 && !Object.hasOwn(params, "sha") && !rivals.some((name) => /sha[[\]]/.test(name))
  );
}

function rootFields(content: Content): GraphqlField[] {
  if (content.type !== "graphql") return [];
  // A query's field may be named like a mutation, but merges nothing.
  return content.operations.flatMap(({ type, fields }) =>
    fields.map((field) => (type === "mutation" ? field : { ...field, name: `${type} ${field.name}` })),
  );
}

function isMerge({ name }: GraphqlField): boolean {
  return mutationEntries().get(name)?.operation === "pulls.merge";
}

function mergeInputs({ route, content }: CanonicalRequest): { pull?: Json; sha?: Json }[] {
  if (route.protocol === "github-rest") return [{ sha: bodyFields(content)["sha"] }];
  const inputs = rootFields(content)
    .filter(isMerge)
    .map(({ args }) => asObject(args["input"]));
  return inputs.map((input) => ({ pull: input["pullRequestId"], sha: input[PIN_INPUT] }));
}

function meaningOf(content: Content): unknown {
  return content.type === "graphql" ? rootFields(content) : bodyFields(content);
}

interface Pinned {
  readonly body: Uint8Array;
  /** What the body must now mean. */
  readonly expected: unknown;
}

function pinRest(request: CanonicalRequest, sha: string | undefined): Pinned {
  const { content } = request;
  const expected = { ...bodyFields(content), sha };
  if (content.type === "empty") {
    const isLabelled = request.headers.some(({ name }) => name === "content-encoding");
    if (isLabelled) throw new Error("An empty body that is labelled as compressed cannot be pinned.");
    return { body: Buffer.from(JSON.stringify({ sha })), expected };
  }
  const body = editBody(request, (text) => {
    // GitHub either reads a form, pin and all, or refuses it as bad JSON.
    if (content.type === "form") return "sha" in content.value ? text : `${text}&sha=${sha}`;
    const fields = content.type === "json" ? parseVerbatim(text) : undefined;
    if (!isVerbatimObject(fields)) throw new Error("Only a JSON object or a form can be pinned.");
    return JSON.stringify({ ...fields, sha });
  });
  return { body, expected };
}

function pinMutations(request: CanonicalRequest, wanted: readonly (string | undefined)[]): Pinned {
  const fields = rootFields(request.content);
  const queue = wanted.values();
  const commits = fields.map((field) => (isMerge(field) ? queue.next().value : undefined));
  const expected = fields.map(({ name, args }, index) => {
    const commit = commits[index];
    return {
      name,
      args: commit ? { ...args, input: { ...asObject(args["input"]), [PIN_INPUT]: commit } } : args,
    };
  });
  return { body: editBody(request, (text) => pinGraphql(text, commits)), expected };
}
