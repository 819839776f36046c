import { compileGlobs } from "@oked-openshell/classifier";
import { Failure, toFailure } from "./failure.ts";
import { forkPoint, newestOnGithub } from "./history.ts";
import type { Incoming } from "./incoming.ts";
import { speculate } from "./memo.ts";
import type { Remote } from "./remote.ts";

/** Each costs two lookups on a cold cache. Of more, those that sort last are taken: the latest releases. */
const MAX_BRANCHES_PER_PATTERN = 16;

export interface GuardContext {
  readonly remote: Remote;
  readonly incoming: Incoming;
  readonly defaultTip: () => Promise<string | undefined>;
  readonly protectedBranches: readonly string[];
}

/**
 * Whether pointing `branch` at commit `to` gives it a `.github` that differs from that of its old tip,
 * of every protected branch, and of the commit where it left the default branch. The old tip is the
 * one that GitHub reports, whatever the request says. Throws when it cannot tell.
 */
export async function changesDotGithub(branch: string, to: string, context: GuardContext): Promise<boolean> {
  const { remote, incoming, defaultTip } = context;
  const proposed = speculate(incoming.dotGithubAt(to));
  let doubt: Failure | undefined;

  function noteDoubt(error: unknown): false {
    doubt ??= toFailure(error);
    return false;
  }

  async function isBaseline(id: string | undefined): Promise<boolean> {
    return !!id && (await incoming.dotGithubAt(id)).fingerprint === (await proposed).fingerprint;
  }

  function matches(commit: Promise<string | undefined>): Promise<boolean> {
    return commit.then(isBaseline).catch(noteDoubt);
  }

  async function findForkPoint(newest: Promise<readonly string[]>): Promise<string | undefined> {
    const tip = await defaultTip();
    return tip && forkPoint(await newest, tip, remote);
  }

  async function matchesProtected(pattern: string): Promise<boolean> {
    const tips = (await protectedTips(pattern, remote).catch(noteDoubt)) || [];
    return anyOf(tips.map((tip) => isBaseline(tip).catch(noteDoubt)));
  }

  // The likely baselines are fetched side by side. The costly ones wait until those have not matched.
  const newest = speculate(newestOnGithub(to, incoming, remote));
  const likely = anyOf([
    matches(defaultTip()),
    matches(remote.tip(`heads/${branch}`)).then((isSame) => isSame || matches(findForkPoint(newest))),
  ]);
  if ((await proposed).isLink) throw new Failure("Its .github is a symbolic link, which hides what changes.");
  if ((await likely) || (await anyOf(context.protectedBranches.map(matchesProtected)))) return false;
  // The new tip could be read, so this is never `noAccess`, which would let the move pass.
  if (doubt) throw new Failure(doubt.message);
  return true;
}

/**
 * A merge follows renames, so an edit made elsewhere can land in `.github` although both tips pass the
 * guard. Throws unless the source is protected work, or both tips and their base have one `.github`.
 */
export async function checkMerge(branch: string, source: string, context: GuardContext): Promise<void> {
  const { remote, incoming, defaultTip, protectedBranches } = context;
  const [tip, main] = await Promise.all([remote.tip(`heads/${branch}`), defaultTip()]);
  if (source === main) return;
  const baseWith = async (other: string | undefined): Promise<string | undefined> =>
    other && (await remote.compare(`${other}...${source}`))?.mergeBase;

  const base = await baseWith(tip);
  if (tip && base) {
    const sides = await Promise.all([tip, source, base].map(incoming.dotGithubAt));
    if (new Set(sides.map(({ fingerprint }) => fingerprint)).size === 1) return;
  }
  if ((await baseWith(main)) === source) return;
  const tips = await Promise.all(protectedBranches.map((pattern) => protectedTips(pattern, remote)));
  if (!tips.flat().includes(source)) throw new Failure("The merge combines different versions of it.");
}

async function protectedTips(pattern: string, remote: Remote): Promise<(string | undefined)[]> {
  const star = pattern.indexOf("*");
  if (star < 0) return [await remote.tip(`heads/${pattern}`)];
  const isProtected = compileGlobs([pattern], { ignoreCase: false });
  const branches = (await remote.branches(pattern.slice(0, star))).filter(([name]) => isProtected(name));
  const byVersion = new Intl.Collator("en", { numeric: true });
  branches.sort(([a], [b]) => byVersion.compare(a, b));
  return branches.slice(-MAX_BRANCHES_PER_PATTERN).map(([, tip]) => tip);
}

/** True as soon as one is. None of them rejects. */
function anyOf(checks: Promise<boolean>[]): Promise<boolean> {
  return new Promise((resolve) => {
    const all = checks.map(async (check) => (await check) && resolve(true));
    void Promise.all(all).then(() => resolve(false));
  });
}
