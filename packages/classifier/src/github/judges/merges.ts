import { andThen, isUnknown, known } from "../../context.ts";
import { agentPin, canPin } from "../../pin/pin.ts";
import { textPreview } from "../../preview.ts";
import type { Pin } from "../../types.ts";
import { asText, inWords } from "../../values.ts";
import { branchIn, branchNamed, defaultBranchOf, raiseFor } from "../branches.ts";
import { type Call, type Finding, type Judges, titled } from "../call.ts";
import { guardMove } from "../guard.ts";
import { isOff, moving, onBranch } from "./refs.ts";

/** The routes that do not simply merge one pull request now. */
const LATER: Readonly<Record<string, { readonly verb: string; readonly note: string }>> = {
  "pulls.mergeAsync": {
    verb: "Merge",
    note: "If it is in a stack, the open pull requests below it merge too.",
  },
  "graphql.enablePullRequestAutoMerge": {
    verb: "Auto-merge",
    note: "It merges once its checks pass, and later commits will merge too.",
  },
  "graphql.enqueuePullRequest": { verb: "Queue a merge of", note: "The merge queue will merge it later." },
};

export const MERGE_JUDGES: Judges = {
  "pulls.merge": mergePull,

  "repos.merge"(call) {
    const { base, head } = call.args;
    const branch = branchIn(call, base);
    raiseFor(call, branch, "warning", "high_stakes");
    guardMove(call, branch, head, { merges: true });
    const finding = moving(onBranch(branch));
    const summary = `Merge ${inWords(head)} into ${branch.name ?? inWords(base)}`;
    return {
      ...finding,
      summary,
      scope: { ...finding.scope, base: branch.name ?? null },
      keyFields: ["head"],
    };
  },

  /** The upstream's commits are beyond our lookups, so this never passes. */
  "repos.mergeUpstream"(call) {
    const branch = branchIn(call, call.args["branch"]);
    raiseFor(call, branch, "review", "high_stakes");
    return {
      ...moving(onBranch(branch)),
      summary: `Merge the upstream repository into ${branch.name ?? "a branch"}`,
    };
  },

  /** It merges the base into the head, which is a branch like any other and may be in a fork. */
  "pulls.updateBranch"(call) {
    const { target, args, risk, context } = call;
    const lookup = target.pull();
    const pull = known(lookup);
    const isFork = pull !== undefined && pull.headRepo?.toLowerCase() !== pull.repo.toLowerCase();
    const head = isFork ? { unknown: "It is in a fork." } : andThen(lookup, (found) => found.head);
    const branch = branchNamed(call, head);
    const rebases = !isOff(args["update_method"]) && args["update_method"] !== "MERGE";
    if (rebases) risk.note("A rebase rewrites the branch's history.");
    raiseFor(call, branch, rebases || context.isUnsure ? "review" : "warning", "high_stakes");
    guardMove(call, branch, pull?.base, { merges: true });
    return {
      summary: `${rebases ? "Rebase" : "Update"} the branch of ${titled("PR", target, pull?.title)}`,
      scope: { branch: pull?.head ?? null, base: pull?.base ?? null, file: null },
    };
  },

  /** Unless told not to, GitHub first merges the default branch into the ref. */
  "repos.createDeployment"(call) {
    const { args, risk, context } = call;
    const branch = branchIn(call, args["ref"] ?? false);
    const summary = `Deploy ${inWords(args["ref"])} to ${inWords(args["environment"] ?? "production")}`;
    const finding = { ...onBranch(branch), summary, keyFields: ["auto_merge", "required_contexts", "task"] };
    const isTag = asText(args["ref"])?.startsWith("refs/tags/");
    if ((args["auto_merge"] === false || isTag) && !context.isUnsure) return finding;

    const { name, lookup } = defaultBranchOf(call);
    const isSpared = branch.name !== undefined && !context.settings.hasProtectedName(branch.name);
    const isDefault = branch.name !== undefined && branch.name === name;
    if (!isDefault) risk.note("GitHub first merges the default branch into this ref.");
    if (isSpared) return finding;
    const isOpen = lookup === undefined || (call.target.otherRepos ?? []).includes(undefined);
    risk.expect(isDefault ? "review" : "high_stakes", isOpen ? ["review", "high_stakes"] : []);
    return finding;
  },
};

function mergePull(call: Call): Finding {
  const { target, args, entry, risk } = call;
  const pull = known(target.pull());
  const later = LATER[entry.name];
  if (later) risk.note(later.note);
  if (!isOff(args["bypass_rules"])) risk.note("It asks to bypass the branch's rules.");
  if (!isOff(args["include_stack"])) risk.note("The pull requests below it in its stack merge too.");
  const base = pull?.base ?? null;
  return {
    summary: `${later?.verb ?? "Merge"} ${titled("PR", target, pull?.title)}${base ? ` into ${base}` : ""}`,
    scope: { branch: base, base, file: null },
    pin: pinOf(call),
    keyFields: ["bypass_rules", "include_stack", "jump", "merge_action", "merge_method", "commit_title"],
    preview: textPreview("Commit message", args["commit_message"]),
  };
}

function pinOf({ context, target, args, risk }: Call): Pin {
  const { request } = context;
  const pull = target.pull();
  const head = known(pull)?.headCommit;
  const sent = agentPin(request, args["sha"]);
  if (sent !== undefined) {
    if (head !== undefined && head !== sent) risk.note("The agent named a commit that is not the head now.");
    return { commit: sent, sentByAgent: true };
  }
  if (head !== undefined && canPin(request)) return { commit: head, sentByAgent: false };
  const why = head === undefined ? "The head commit is unknown" : "This request cannot be held to a commit";
  risk.note(
    `${why}, so whatever the head is by then will merge.${isUnknown(pull) ? ` ${pull.unknown}` : ""}`,
  );
  return { commit: null, sentByAgent: false };
}
