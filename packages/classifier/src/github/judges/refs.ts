import type { Json } from "@oked-openshell/request";
import { known, type Lookup } from "../../context.ts";
import { asText, inWords, isAbsent } from "../../values.ts";
import { type Branch, branchIn, branchNamed, raiseFor, shortBranchName } from "../branches.ts";
import type { Call, Finding, Judges } from "../call.ts";
import { guardMove } from "../guard.ts";

export interface Ref {
  /** Undefined for a tag, or any other ref that is surely not a branch. */
  readonly branch: Branch | undefined;
  /** Such as `branch main` or `tag v1`. */
  readonly words: string;
  readonly finding: Finding;
}

/** Reads a qualified ref. Anything but a branch needs a person. */
export function readRef(call: Call, ref: Lookup<string>): Ref {
  if (typeof ref !== "string" || ref.startsWith("refs/heads/")) {
    const branch = branchNamed(call, typeof ref === "string" ? ref.slice("refs/heads/".length) : ref);
    const words =
      branch.name === undefined ? `ref ${known(ref) ?? call.target.label ?? "?"}` : `branch ${branch.name}`;
    return { branch, words, finding: onBranch(branch) };
  }
  call.risk.raise("review");
  const tag = /^refs\/tags\/(.+)/s.exec(ref)?.[1];
  // A server that is lenient about the qualifier would take `main` or `refs/Heads/main` for a branch.
  const loose =
    tag === undefined ? branchNamed(call, shortBranchName(ref).replace(/^refs\//, "")) : undefined;
  const branch = loose?.standing === "protected" ? loose : undefined;
  const words = tag === undefined ? `ref ${ref}` : `tag ${tag}`;
  return { branch, words, finding: { ...(branch && onBranch(branch)), within: `@${ref}` } };
}

/** Where a write to a branch lands. Which files a moved ref changes is never known. */
export function onBranch({ name }: Branch): Finding {
  const scope = { branch: name ?? null };
  return name === undefined ? { scope } : { scope, within: `@${name}`, page: `/tree/${name}` };
}

export function moving(finding: Finding): Finding {
  return { ...finding, scope: { ...finding.scope, file: null } };
}

/** Only what plainly says no counts as no: Ruby takes `"false"` and 0 for true. */
export function isOff(value: Json | undefined): boolean {
  return isAbsent(value) || value === false;
}

export const REF_JUDGES: Judges = {
  "git.createRef"(call) {
    const sent = call.context.isUnsure ? undefined : asText(call.args["ref"]);
    const { branch, words, finding } = readRef(
      call,
      sent ?? { unknown: "The request does not plainly name it." },
    );
    if (branch) {
      raiseFor(call, branch, "warning", "review");
      guardMove(call, branch, call.args["sha"]);
    }
    return { ...moving(finding), page: undefined, summary: `Create ${words}`, keyFields: ["sha"] };
  },

  "git.updateRef"(call) {
    const { args, context, target } = call;
    const { branch, words, finding } = readRef(call, target.ref);
    const forces = !isOff(args["force"]);
    if (branch) {
      if (forces || context.isUnsure) raiseFor(call, branch, "review", "high_stakes");
      else raiseFor(call, branch, "warning", "review");
      guardMove(call, branch, args["sha"]);
    }
    if (forces) call.risk.note("It is forced, so it may rewrite history.");
    const verb = forces ? "Force-update" : words.startsWith("branch") ? "Fast-forward" : "Move";
    const fields = { ...(typeof target.ref === "string" && { ref: target.ref }), force: forces };
    return { ...moving(finding), summary: `${verb} ${words}`, fields, keyFields: ["force", "sha"] };
  },

  "git.deleteRef"(call) {
    const { ref } = call.target;
    const { branch, words, finding } = readRef(call, ref);
    if (branch) raiseFor(call, branch, "review", "high_stakes");
    else call.risk.raise("high_stakes");
    const fields = { ...(typeof ref === "string" && { ref }), ...(branch?.name && { branch: branch.name }) };
    return { ...finding, summary: `Delete ${words}`, fields, keyFields: ["push_options"] };
  },

  /** Renaming the default branch changes it, and a protected name can be taken as well as left. */
  "repos.renameBranch"(call) {
    const { branch: from } = call.params;
    const branch = branchNamed(call, shortBranchName(from ?? ""));
    raiseFor(call, branch, "review", "high_stakes");
    raiseFor(call, branchIn(call, call.args["new_name"]), "review", "high_stakes");
    const summary = `Rename branch ${from} to ${inWords(call.args["new_name"])}`;
    return { ...onBranch(branch), summary, changesRepository: true };
  },

  "git.createTag": ({ args }) => ({
    summary: `Create tag object ${inWords(args["tag"])}`,
    keyFields: ["object"],
  }),
};
