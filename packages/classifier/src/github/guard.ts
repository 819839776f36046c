import type { Content, Json } from "@oked-openshell/request";
import { isUnknown, known, type Lookup } from "../context.ts";
import type { Branch } from "./branches.ts";
import type { Call } from "./call.ts";

export const CHANGES_DOT_GITHUB =
  "The new tip changes .github, where a workflow can run with the repository's secrets.";

/**
 * Objects can be staged in harmless steps, and a fork's commits are reachable by id. So what counts is
 * whether `.github` differs once the branch points at `to`, or has merged it.
 */
export function guardMove(call: Call, branch: Branch, to: Json | undefined, how?: { merges: true }): void {
  const { context, target, risk } = call;
  if (branch.standing === "protected" && !branch.isOpen) return;
  const repo = known(target.repo);
  if (typeof repo !== "string" || branch.name === undefined) {
    const isPending = target.repo === undefined || branch.isOpen;
    return raiseUnchecked(call, isPending ? undefined : { unknown: "The branch could not be looked up." });
  }
  if (typeof to !== "string" || to === "")
    return raiseUnchecked(call, { unknown: "The new tip is not named." });
  if (how?.merges && hasSeveralSteps(context.request.content))
    return raiseUnchecked(call, {
      unknown: "Another mutation in the request could first move either branch.",
    });

  const move = context.ask({ site: target.site, type: "refMove", repo, branch: branch.name, to, ...how });
  // A token that may not read contents leaves `guardCommit` to stop new commits.
  if (isUnknown(move) && move.noAccess) risk.note(uncheckedNote(move.unknown));
  else if (known(move)?.changesDotGithub) risk.raise("review", CHANGES_DOT_GITHUB);
  else raiseUnchecked(call, move);
}

/** A commit that we cannot read could later be made a branch's tip unchecked. */
export function guardCommit(call: Call): void {
  const { site, repo } = call.target;
  const access = typeof repo === "string" ? call.context.ask({ site, type: "contentsAccess", repo }) : repo;
  raiseUnchecked(call, access ?? undefined);
}

function hasSeveralSteps(content: Content): boolean {
  if (content.type !== "graphql") return false;
  const steps = content.operations.flatMap(({ type, fields }) => (type === "mutation" ? fields : []));
  return steps.filter(({ name }) => name !== "__typename").length > 1;
}

export function uncheckedNote(reason: string): string {
  return `We could not check whether it changes .github. ${reason}`;
}

function raiseUnchecked({ risk }: Call, answer: Lookup<object>): void {
  if (answer === undefined) risk.expect("warning", ["review"]);
  else if (isUnknown(answer)) risk.raise("review", uncheckedNote(answer.unknown));
}
