import { andThen, isUnknown, known, type Lookup } from "../../context.ts";
import type { PushReport } from "../../facts.ts";
import { textPreview } from "../../preview.ts";
import { count } from "../../values.ts";
import { type Branch, raiseFor } from "../branches.ts";
import type { Call, Judge } from "../call.ts";
import { CHANGES_DOT_GITHUB, uncheckedNote } from "../guard.ts";
import { moving, readRef } from "./refs.ts";

type History = Lookup<"create" | "fast-forward" | "rewrite">;

/** A push does not say whether it is forced. Only its commits show that, so it passes only on a report. */
export function judgePush(command: { ref: string; from: string | null; to: string }): Judge {
  return (call) => {
    const { context, target } = call;
    const { branch, words, finding } = readRef(call, command.ref);
    const keyFields = ["history", "push_options", "sha"];
    if (!branch)
      return { ...moving(finding), summary: `${command.from ? "Move" : "Create"} ${words}`, keyFields };

    const report = context.ask({
      site: target.site,
      type: "push",
      repo: known(target.repo) ?? "",
      ...command,
    });
    const history: History = andThen(report, (found) => found.history);
    checkHistory(call, branch, history, command.from === null);
    checkDotGithub(call, report);

    const subjects = known(report)?.subjects ?? [];
    const total = known(report)?.commitCount ?? subjects.length;
    const commits = total > 0 ? ` ${count(total, "commit")}` : "";
    const verb = history === "rewrite" ? "Force-push" : "Push";
    return {
      ...moving(finding),
      summary: command.from
        ? `${verb}${commits} to ${words}`
        : `Create ${words}${commits && ` with${commits}`}`,
      keyFields,
      fields: {
        history: known(history) ?? "unknown",
        ...(command.from && known(history) && { force: history === "rewrite" }),
        ...(subjects.length > 0 && { commits: subjects }),
      },
      preview: textPreview("Commits, newest first", subjects.join("\n")),
    };
  };
}

function checkHistory(call: Call, branch: Branch, history: History, isNew: boolean): void {
  const { risk } = call;
  if (history === "rewrite") {
    risk.note("It rewrites history.");
    raiseFor(call, branch, "review", "high_stakes");
    return;
  }
  if (typeof history === "string") return raiseFor(call, branch, "warning", "review");

  // A branch that only may be the default one does not make every push without a token high stakes.
  const tier = branch.standing === "protected" ? "high_stakes" : "review";
  const mayBeFeature = branch.standing === "feature" || branch.isOpen;
  const lowest =
    history === undefined && mayBeFeature ? "warning" : history && !mayBeFeature ? tier : "review";
  const highest =
    branch.isOpen || (history === undefined && branch.standing === "unknown") ? "high_stakes" : tier;
  const doubt = isNew ? "Its commits have not been checked." : "It may rewrite history.";
  risk.expect(tier, [lowest, highest], `${doubt} ${history?.unknown ?? ""}`.trim());
  raiseFor(call, branch, "warning", "review");
}

function checkDotGithub({ risk }: Call, report: Lookup<PushReport>): void {
  const changes = andThen(report, (found) => found.changesDotGithub);
  if (changes === true) risk.raise("review", CHANGES_DOT_GITHUB);
  else if (isUnknown(changes)) risk.raise("review", uncheckedNote(changes.unknown));
}
