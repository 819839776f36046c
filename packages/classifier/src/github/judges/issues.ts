import type { Json } from "@oked-openshell/request";
import { known } from "../../context.ts";
import { textPreview } from "../../preview.ts";
import { inWords, isAbsent } from "../../values.ts";
import { type Call, type Finding, itemOf, type Judge, type Judges, titled } from "../call.ts";

/** Words a comment, whose text is checked with the rest of its family's. */
export function comment(words: (call: Call) => string): Judge {
  return (call) => ({ summary: words(call), preview: textPreview("Comment", call.args["body"]) });
}

/** An edit passes only if it changes assignees and nothing else. */
export function edit(call: Call, noun: string, title?: string): Finding {
  const { args, target, risk } = call;
  const keys = Object.keys(args);
  if (keys.length > 0 && keys.every((key) => key === "assignees" || key === "assignee")) {
    return {
      summary: `Set the assignees of ${itemOf(target)} to ${listed(args["assignees"] ?? args["assignee"])}`,
    };
  }
  risk.raise("review");
  const verb = args["state"] === "closed" ? "Close" : args["state"] === "open" ? "Reopen" : "Edit";
  const editsToo = verb !== "Edit" && keys.some((key) => !key.startsWith("state"));
  return {
    summary: `${verb}${editsToo ? " and edit" : ""} ${titled(noun, target, title)}`,
    keyFields: ["base", "state", "title", "labels", "assignees"],
    preview: textPreview("New description", args["body"]),
  };
}

export function listed(value: Json | undefined): string {
  return isAbsent(value) ? "none" : inWords(value) || "none";
}

function assign(call: Call): Finding {
  const { args, target, entry, risk } = call;
  if (!isAbsent(args["agent_assignment"])) risk.raise("review", "It hands a task to a coding agent.");
  const [item, names] = [itemOf(target), listed(args["assignees"])];
  if (entry.deletes) return { summary: `Unassign ${names} from ${item}` };
  const replaces = entry.name === "graphql.replaceActorsForAssignable";
  return { summary: replaces ? `Set the assignees of ${item} to ${names}` : `Assign ${item} to ${names}` };
}

/** REST also takes a bare list of labels as the body. */
function labelsOf({ args, params }: Call): Json {
  return params["name"] ?? args["labels"] ?? args["body"] ?? [];
}

function labelling(words: (labels: string, item: string) => string): Judge {
  return (call) => {
    const labels = labelsOf(call);
    return { summary: words(listed(labels), itemOf(call.target)), fields: { labels } };
  };
}

function commentOf({ params, target }: Call): string {
  return params["comment_id"] === undefined
    ? `a comment on ${itemOf(target)}`
    : `comment ${params["comment_id"]}`;
}

export const ISSUE_JUDGES: Judges = {
  "issues.create": ({ args }) => ({
    summary: `Open issue '${inWords(args["title"])}'`,
    keyFields: ["agent_assignment", "labels", "assignees"],
    preview: textPreview("Description", args["body"]),
  }),
  "issues.update": (call) => edit(call, "issue"),
  "issues.comment": comment(({ target }) => `Comment on ${itemOf(target)}`),
  "issues.updateComment": comment((call) => `Edit ${commentOf(call)}`),
  "issues.deleteComment": (call) => ({ summary: `Delete ${commentOf(call)}` }),
  "pulls.updateReviewComment": comment((call) => `Edit ${commentOf(call)}`),
  "repos.createCommitComment": comment(({ params }) => `Comment on commit ${params["commit_sha"]}`),
  "graphql.addDiscussionComment": comment(({ target }) => `Comment on discussion ${itemOf(target)}`),
  "graphql.deleteIssue": ({ target }) => ({ summary: `Delete ${titled("issue", target)}` }),
  "graphql.transferIssue": ({ target }) => ({
    summary: `Transfer ${titled("issue", target)} from ${known(target.repo) ?? "its repository"} to ${known(target.otherRepos?.[0]) ?? "another"}`,
    namesRepo: true,
  }),
  "issues.addAssignees": assign,
  "issues.removeAssignees": assign,
  "issues.addLabels": labelling((labels, item) => `Add labels ${labels} to ${item}`),
  "issues.setLabels": labelling((labels, item) => `Set the labels of ${item} to ${labels}`),
  "issues.removeLabel": labelling((labels, item) => `Remove label ${labels} from ${item}`),
  "issues.removeAllLabels": ({ target }) => ({ summary: `Remove every label from ${itemOf(target)}` }),
  "issues.createLabel": ({ args }) => ({ summary: `Create label ${inWords(args["name"])}` }),
  "issues.createMilestone": ({ args }) => ({ summary: `Create milestone '${inWords(args["title"])}'` }),
  "issues.lock": ({ target }) => ({ summary: `Lock the conversation of ${itemOf(target)}` }),
  "issues.unlock": ({ target }) => ({ summary: `Unlock the conversation of ${itemOf(target)}` }),
  "reactions.createForIssue": ({ args, target }) => ({
    summary: `React with ${inWords(args["content"])} to ${itemOf(target)}`,
  }),
  "reactions.deleteForIssue": ({ target }) => ({ summary: `Remove a reaction from ${itemOf(target)}` }),
};
