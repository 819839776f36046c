import { unescape } from "node:querystring";
import { matchRoute, pathOf, type RouteMatch } from "../catalog/router.ts";
import { andThen, type Context, type Lookup } from "../context.ts";

const FORMAT_SUFFIX = /(?:\.[a-z]{1,10})?(?:;[^;]{0,256})?$/i;
/** Stands for the owner and the name in a path that has only the repository's id. */
const BY_ID = "\0";

/** A REST path, with the routes' other spellings brought to the documented one. */
export interface RestPath {
  /** Decoded once. */
  readonly segments: readonly string[];
  /** Null outside a repository. */
  readonly repo: Lookup<string> | null;
  readonly repositoryId?: string;
  readonly defaultBranch?: string;
}

/** The ways in which a server could part this path into segments. Nearly always there is one. */
export function readPath(context: Context, site: string, apiPath: string): RestPath[] {
  const plain = apiPath.split("/").filter(Boolean);
  const readings = [apiPath.includes("%") ? plain.map((segment) => unescape(segment)) : plain];
  const flat = /%2f|%5c|\\/i.test(apiPath) ? unescape(apiPath).split(/[/\\]/).filter(Boolean) : undefined;
  if (flat) readings.push(flat);
  for (const segments of readings.filter((reading) => reading.some(isDots)))
    readings.push(resolveDots(segments));
  return readings.map((segments) => locate(context, site, segments));
}

function isDots(segment: string): boolean {
  return segment === "." || segment === "..";
}

function resolveDots(segments: readonly string[]): string[] {
  const resolved: string[] = [];
  for (const segment of segments) {
    if (segment === "..") resolved.pop();
    else if (segment !== ".") resolved.push(segment);
  }
  return resolved;
}

function locate(context: Context, site: string, segments: readonly string[]): RestPath {
  const [first, second, third] = segments;
  const root = first?.toLowerCase();
  if (root === "repos" && third !== undefined) {
    // No repository's name ends in `.git`, so if GitHub takes this spelling it means the bare name.
    const bare = third.replace(/(?<=.)\.git$/i, "");
    return { segments: segments.with(2, bare), repo: `${second}/${bare}` };
  }
  if (root !== "repositories" || second === undefined) return { segments, repo: null };

  const found = context.ask({ site, type: "repositoryId", id: second });
  const repo = andThen(found, (repository) => repository.repo);
  const name = typeof repo === "string" ? repo.split("/") : [BY_ID, BY_ID];
  const defaultBranch = found && "defaultBranch" in found ? found.defaultBranch : undefined;
  return { segments: ["repos", ...name, ...segments.slice(2)], repo, repositoryId: second, defaultBranch };
}

/** The write at a path. GitHub once took POST for PATCH, and Rails takes a format after any route. */
export function findWrite(method: string, { segments }: RestPath): RouteMatch | undefined {
  const find = (path: readonly string[]): RouteMatch | undefined =>
    matchRoute(method, path) ?? (method === "POST" ? matchRoute("PATCH", path) : undefined);
  const last = segments.at(-1) ?? "";
  const spellings = [segments, asOrganization(segments)].filter((path) => path !== undefined);
  for (const path of spellings) {
    const match = find(path) ?? find([...path.slice(0, -1), last.replace(FORMAT_SUFFIX, "")]);
    if (match) return match;
  }
  return undefined;
}

/** `/organizations/1/team/2` is `/orgs/{org}/teams/{slug}`. */
function asOrganization([root, id = "", kind, ...rest]: readonly string[]): string[] | undefined {
  if (root?.toLowerCase() !== "organizations") return undefined;
  return kind === undefined
    ? ["orgs", id]
    : ["orgs", id, kind.toLowerCase() === "team" ? "teams" : kind, ...rest];
}

/** The spellings that a rule on this path may use, other than the one sent. */
export function otherSpellings(sent: string, apiPath: string, path: RestPath, match?: RouteMatch): string[] {
  const usual = match ? pathOf(match) : `/${(asOrganization(path.segments) ?? path.segments).join("/")}`;
  const documented = [usual];
  if (match?.entry.name === "pulls.mergeAsync") documented.push(usual.replace(/-async$/, ""));
  if (match && Object.values(match.params).some((value) => value.includes("/"))) {
    documented.push(pathOf(match, (value) => value.replaceAll("/", "%2F")));
  }
  if (documented.length === 1 && usual === sent && sent === sent.toLowerCase()) return [];

  const inLowerCase = documented.map((spelling) =>
    spelling.replace(/^\/(?:repos\/[^/]+|orgs|users)\/[^/]+/i, (start) => start.toLowerCase()),
  );
  const bare = [...documented, ...inLowerCase].map((spelling) =>
    spelling.replace(`/repos/${BY_ID}/${BY_ID}`, () => `/repositories/${path.repositoryId}`),
  );
  const prefixed = sent === apiPath ? [] : bare.map((spelling) => `/api/v3${spelling}`);
  return [...new Set([apiPath, ...bare, ...prefixed])].filter((spelling) => spelling !== sent);
}
