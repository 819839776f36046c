import { Failure } from "./failure.ts";
import type { Ancestry } from "./git/pack.ts";
import type { Incoming } from "./incoming.ts";
import type { Remote } from "./remote.ts";

/** How many of a pack's commits GitHub is asked about at once. */
const LOOK_AHEAD = 8;

export function reaches({ commits, boundary }: Ancestry, id: string): boolean {
  return commits.has(id) || boundary.includes(id);
}

/** Follows the pack's chain of parents, and where it ends asks GitHub. */
export async function isAncestor(
  from: string,
  to: string,
  incoming: Incoming,
  remote: Remote,
): Promise<boolean> {
  const [ancestry, old] = await Promise.all([incoming.ancestry(to), remote.commit(from)]);
  if (reaches(ancestry, from)) return true;
  if (!old) throw new Failure("GitHub does not have the commit that the push says it replaces.");
  const comparisons = await Promise.all(ancestry.boundary.map((id) => remote.compare(`${from}...${id}`)));
  return comparisons.some((comparison) => comparison?.mergeBase === from);
}

/**
 * The newest ancestors of `tip` that GitHub already has. They are usually where the pack ends. But git
 * sends old commits again when it has not fetched the remote's tips, and so may a client that wants
 * its branch to seem older than it is.
 */
export async function newestOnGithub(
  tip: string,
  incoming: Incoming,
  remote: Remote,
): Promise<readonly string[]> {
  const { commits, boundary } = await incoming.ancestry(tip);
  if (!(await mayRepeatHistory(commits, remote))) return boundary;

  const order = [...commits.keys()];
  const reached = new Set([tip]);
  const newest: string[] = [];
  let visited = 0;
  for (const id of reached) {
    for (const next of order.slice(visited, visited++ + LOOK_AHEAD)) void remote.commit(next);
    if (await remote.commit(id)) newest.push(id);
    else for (const parent of commits.get(id)?.parents ?? []) reached.add(parent);
  }
  return newest;
}

/** If GitHub lacks the oldest commits of a pack, it lacks all that build on them. */
export async function mayRepeatHistory(commits: Ancestry["commits"], remote: Remote): Promise<boolean> {
  const oldest = [...commits].filter(([, { parents }]) => !parents.some((parent) => commits.has(parent)));
  if (oldest.length > LOOK_AHEAD) return true;
  return (await Promise.all(oldest.map(([id]) => remote.commit(id)))).some(Boolean);
}

/** Where a line of work left the default branch, given its newest commits on GitHub. */
export async function forkPoint(
  newest: readonly string[],
  defaultTip: string,
  remote: Remote,
): Promise<string | undefined> {
  if (newest.includes(defaultTip)) return defaultTip;
  const comparisons = await Promise.all(newest.map((id) => remote.compare(`${defaultTip}...${id}`)));
  // Only the latest counts, or a second parent from long ago would bring back the workflows of its day.
  return comparisons.filter((found) => found !== undefined).sort((a, b) => a.behindBy - b.behindBy)[0]
    ?.mergeBase;
}
