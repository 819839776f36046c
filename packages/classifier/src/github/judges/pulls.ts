import type { Json } from "@oked-openshell/request";
import { known } from "../../context.ts";
import { textPreview } from "../../preview.ts";
import { asList, inWords, isAbsent } from "../../values.ts";
import { shortBranchName } from "../branches.ts";
import { type Call, type Finding, itemOf, type Judge, type Judges, titled } from "../call.ts";
import { comment, edit, listed } from "./issues.ts";

const VERDICTS: Readonly<Record<string, string>> = {
  APPROVE: "Approve",
  REQUEST_CHANGES: "Request changes to",
};

function baseIn({ context }: Call, value: Json | undefined): string | null {
  return typeof value === "string" && !context.isUnsure ? shortBranchName(value) : null;
}

/** Words a write to a pull request with its title, and gives rules its base. */
function onPull(words: (pull: string) => string): Judge {
  return ({ target }) => {
    const pull = known(target.pull());
    return { summary: words(titled("PR", target, pull?.title)), scope: { base: pull?.base ?? null } };
  };
}

/** A review with no event is a draft, whose verdict comes when it is submitted. */
function review(call: Call): Finding {
  const { args, target, risk, context } = call;
  const { event } = args;
  const preview = textPreview("Review", args["body"]);
  if ((event === "COMMENT" || isAbsent(event)) && !context.isUnsure) {
    return { summary: `${event ? "Comment in" : "Draft"} a review of PR ${itemOf(target)}`, preview };
  }
  risk.raise("review", event === "APPROVE" ? "An approval can release an auto-merge." : undefined);
  const verb = (typeof event === "string" && Object.hasOwn(VERDICTS, event) && VERDICTS[event]) || "Review";
  return { ...onPull((pull) => `${verb} ${pull}`)(call), preview, keyFields: ["event", "commit_id"] };
}

function reviewers({ args }: Call): string {
  return listed([...asList(args["reviewers"]), ...asList(args["team_reviewers"])]);
}

export const PULL_JUDGES: Judges = {
  "pulls.create"(call) {
    const { title, head, base, draft, body } = call.args;
    return {
      summary: `Open ${draft === true ? "draft " : ""}PR '${inWords(title)}' from ${inWords(head)} into ${inWords(base)}`,
      scope: { base: baseIn(call, base) },
      keyFields: ["head", "head_repo"],
      preview: textPreview("Description", body),
    };
  },

  "pulls.update"(call) {
    const { args, target, risk, context } = call;
    const pull = known(target.pull());
    const retargets = !isAbsent(args["base"]);
    if (retargets) risk.note("A new base changes where the pull request will merge.");
    const base = retargets || context.isUnsure ? baseIn(call, args["base"]) : (pull?.base ?? null);
    return {
      ...edit(call, "PR", pull?.title),
      scope: { base },
      ...((retargets || context.isUnsure) && { changesRepository: true }),
    };
  },

  "pulls.createReview": review,
  "pulls.submitReview": review,
  "pulls.dismissReview": onPull((pull) => `Dismiss a review of ${pull}`),
  "pulls.createReviewComment": comment(({ target }) => `Comment on the code of PR ${itemOf(target)}`),
  "pulls.createReplyForReviewComment": comment(
    ({ target }) => `Reply to a review comment on PR ${itemOf(target)}`,
  ),
  "pulls.requestReviewers": (call) => ({
    summary: `Ask ${reviewers(call)} to review PR ${itemOf(call.target)}`,
  }),
  "pulls.removeRequestedReviewers": (call) => ({
    summary: `Stop asking ${reviewers(call)} to review PR ${itemOf(call.target)}`,
  }),
  "graphql.resolveReviewThread": ({ target }) => ({
    summary: `Resolve a review thread of PR ${itemOf(target)}`,
  }),
  "graphql.markPullRequestReadyForReview": onPull((pull) => `Mark ${pull} as ready for review`),
  "graphql.convertPullRequestToDraft": onPull((pull) => `Turn ${pull} into a draft`),
  "graphql.disablePullRequestAutoMerge": onPull((pull) => `Turn off auto-merge of ${pull}`),
  "graphql.dequeuePullRequest": onPull((pull) => `Take ${pull} out of the merge queue`),
  "graphql.revertPullRequest": onPull((pull) => `Open a PR that reverts ${pull}`),
};
