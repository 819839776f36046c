import type { Need, PushReport, RefMove } from "@oked-openshell/classifier";
import { Failure, toFailure, toUnknown } from "./failure.ts";
import { subjectOf } from "./git/objects.ts";
import type { Pack } from "./git/pack.ts";
import { changesDotGithub, checkMerge, type GuardContext } from "./guard.ts";
import { isAncestor, mayRepeatHistory, newestOnGithub, reaches } from "./history.ts";
import { speculate } from "./memo.ts";
import { isObjectId, objectId } from "./names.ts";
import type { Remote } from "./remote.ts";

/** More than a card can list. */
const MAX_SUBJECTS = 100;
const BRANCHES = "refs/heads/";

/** What an API call does to a branch. */
export async function inspectRefMove(
  { branch, to, merges }: Extract<Need, { type: "refMove" }>,
  context: GuardContext,
): Promise<RefMove> {
  const commit = isObjectId(to) ? objectId(to) : await tipOfBranch(to, context.remote);
  if (await changesDotGithub(branch, commit, context)) return { changesDotGithub: true };
  // The source could be read, so no failure is `noAccess`, which would let the merge pass.
  if (merges)
    await checkMerge(branch, commit, context).catch((error: unknown) =>
      Promise.reject(new Failure(toFailure(error).message)),
    );
  return { changesDotGithub: false };
}

/** What one ref command of a push does. Each part is answered, or unknown, by itself. */
export async function inspectPush(
  need: Extract<Need, { type: "push" }>,
  pack: Pack,
  context: GuardContext,
): Promise<PushReport> {
  const from = need.from && objectId(need.from);
  const to = objectId(need.to);
  const inPack = await pack.ancestry(to);

  async function history(): Promise<PushReport["history"]> {
    if (!from) return "create";
    const isForward = reaches(inPack, from) || (await isAncestor(from, to, context.incoming, context.remote));
    return isForward ? "fast-forward" : "rewrite";
  }

  async function guard(): Promise<boolean> {
    if (!need.ref.startsWith(BRANCHES)) throw new Failure("Only branches have their .github compared.");
    // The guard would ask this a round later.
    void speculate(mayRepeatHistory(inPack.commits, context.remote));
    return changesDotGithub(need.ref.slice(BRANCHES.length), to, context);
  }

  const answers = await Promise.all([history().catch(toUnknown), guard().catch(toUnknown)]);
  // Commits that are deltas against GitHub's have come to light only now.
  const { commits } = await context.incoming.ancestry(to).catch(() => inPack);
  // git sends old history again with a new branch when it has not fetched main's tip, and a card should
  // not list that. By now the guard has asked where it starts.
  const newest =
    !from && answers[1] === true
      ? await newestOnGithub(to, context.incoming, context.remote).catch(() => [])
      : [];
  const old = new Set<string>(newest);
  for (const id of old) for (const parent of commits.get(id)?.parents ?? []) old.add(parent);
  const added = [...commits.keys()].filter((id) => !old.has(id));
  const subjects = added.slice(0, MAX_SUBJECTS).flatMap((id) => pack.peek(id, "commit") ?? []);
  return {
    history: answers[0],
    changesDotGithub: answers[1],
    subjects: subjects.map(subjectOf),
    ...(added.length > MAX_SUBJECTS && { commitCount: added.length }),
  };
}

/** Git reads a short name as a tag, or as a ref such as `pull/1/head`, before it tries a branch. */
async function tipOfBranch(name: string, remote: Remote): Promise<string> {
  const rivals = name.includes("/") ? [`tags/${name}`, name] : [`tags/${name}`];
  const refs = name.startsWith(BRANCHES) ? [name.slice("refs/".length)] : [`heads/${name}`, ...rivals];
  const [tip, ...others] = await Promise.all(refs.map(remote.tip));
  const isSpecial = /^(?:[\da-f]{4,}|(?:\w+_)?HEAD|@|refs\/(?!heads\/).*)$/i.test(name);
  if (!tip || isSpecial || others.some(Boolean)) {
    throw new Failure("The source is neither a full commit id nor plainly a branch.");
  }
  return tip;
}
