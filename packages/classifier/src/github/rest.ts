import { entriesOf, type JsonObject } from "@oked-openshell/request";
import type { RouteMatch } from "../catalog/router.ts";
import { andThen, type Context } from "../context.ts";
import { createRead, strictestReading } from "../effect.ts";
import { httpEffect, isRead } from "../http.ts";
import type { Effect, Scope } from "../types.ts";
import { asText, bodyFields, withQuery } from "../values.ts";
import { shortBranchName } from "./branches.ts";
import type { Target } from "./call.ts";
import { normalFilePath } from "./files.ts";
import { findWrite, otherSpellings, readPath, type RestPath } from "./rest-path.ts";
import { scopeOf, writeEffect } from "./write.ts";

interface RestRoute {
  readonly site: string;
  readonly apiPath: string;
}

/** A path that has no other spelling, and names no file. It captures the repository. */
const PLAIN_PATH =
  /^(?:\/repos\/([a-z\d_-]+\/[a-z\d_-][a-z\d_.-]*)(?<!\.git)(?!\/contents)|\/(?!repos|organizations)[a-z_]+)(?:\/[a-z\d_-][a-z\d_.-]*)*$/;

export function restEffect(context: Context, method: string, route: RestRoute): Effect {
  if (isRead(context, method)) return readEffect(context, route);
  const paths = readPath(context, route.site, route.apiPath);
  const readings = new Map<string, Effect>();
  for (const path of paths) {
    const match = findWrite(method.toUpperCase(), path);
    const key = match && [match.entry.name, ...Object.values(match.params)].join("\n");
    if (match && key && !readings.has(key)) readings.set(key, matchedEffect(context, route, path, match));
  }
  const [first, ...others] = readings.values();
  if (first && others.length > 0)
    return strictestReading([first, ...others], "The path can be read in two ways.");
  return first ?? httpEffect(context, method, locationOf(context, route, paths));
}

function readEffect(context: Context, route: RestRoute): Effect {
  const { request } = context;
  const fields = withQuery(bodyFields(request.content), request);
  const summary = `Read ${route.apiPath}`;
  const plain = request.path === route.apiPath ? PLAIN_PATH.exec(route.apiPath) : null;
  if (plain) return createRead("github.read", summary, { fields, scope: plain[1] ? { repo: plain[1] } : {} });
  const { scope, paths } = locationOf(context, route, readPath(context, route.site, route.apiPath));
  return createRead("github.read", summary, { fields, scope, paths });
}

function locationOf({ request }: Context, route: RestRoute, paths: readonly RestPath[]): Partial<Effect> {
  const path = paths.at(-1) ?? { segments: [], repo: null };
  const [, , , area, ...file] = path.segments;
  const ref = asText(request.params["ref"]);
  const inContents: Scope | false = path.repo !== null &&
    area?.toLowerCase() === "contents" && {
      file: [normalFilePath(file.join("/"))],
      ...(ref !== undefined && { branch: shortBranchName(ref) }),
    };
  return {
    scope: { ...scopeOf(path), ...inContents },
    paths: paths.flatMap((reading) => otherSpellings(request.path, route.apiPath, reading)),
  };
}

/**
 * GitHub surely reads a JSON body. It may also take values from the query or a form, so a write that
 * has some is judged with and without them.
 */
function matchedEffect(context: Context, route: RestRoute, path: RestPath, match: RouteMatch): Effect {
  const { request } = context;
  const { entry } = match;
  const { owner: _owner, repo: _repo, ...params } = match.params;
  const body = bodyFields(request.content);
  const target = targetOf(context, route.site, path, match);
  const spelling = {
    paths: otherSpellings(request.path, route.apiPath, path, match),
    ...(entry.method !== request.method && { method: entry.method }),
  };
  const fields = withQuery(body, request);
  const judge = (args: JsonObject): Effect =>
    writeEffect({ context, entry, target, params, args }, { ...spelling, fields });

  const isForm = request.content.type === "form" || request.content.type === "multipart";
  if (request.query === "" && !isForm) return judge(body);
  const sure = judge(isForm ? {} : body);
  const loose = judge(withBaseNames({ ...body, ...request.params }));
  const agree = (["tier", "bestCase", "worstCase", "scope"] as const).every(
    (key) => JSON.stringify(sure[key]) === JSON.stringify(loose[key]),
  );
  const note = "What it does depends on whether GitHub takes values from the query or a form.";
  return agree ? loose : strictestReading([loose, sure], note);
}

/** Rack reads `name[]` and `name[key]` as parts of `name`, which then is no longer plain text. */
function withBaseNames(fields: JsonObject): JsonObject {
  const nested = entriesOf(fields).filter(([name]) => name.includes("[") || name.includes("]"));
  if (nested.length === 0) return fields;
  const byBase = Map.groupBy(nested, ([name]) => /[^[\]]+/.exec(name)?.[0] ?? name);
  const lists = [...byBase].map(([name, parts]) => [name, parts.flatMap(([, value]) => value)] as const);
  return { ...fields, ...Object.fromEntries(lists) };
}

function targetOf(context: Context, site: string, path: RestPath, { params }: RouteMatch): Target {
  const { owner, repo: name, issue_number: issue, pull_number: pull } = params;
  const item = issue ?? pull;
  const number = item !== undefined && /^\d{1,15}(?:\.json)?$/.test(item) ? Number.parseInt(item) : undefined;
  // The repository may also come last, as in `/orgs/{org}/teams/{slug}/repos/{owner}/{repo}`.
  const repo = path.repo === null && name !== undefined ? `${owner}/${name}` : path.repo;
  const unnumbered = { unknown: "The path does not hold a plain number." };
  return {
    site,
    repo,
    number,
    isPull: pull !== undefined,
    label: item,
    repositoryId: path.repositoryId,
    ref: params["ref"]?.replace(/^(?:refs\/)?/, "refs/"),
    defaultBranch: path.defaultBranch,
    pull: () =>
      repo === null || number === undefined
        ? unnumbered
        : andThen(repo, (known) => context.ask({ site, type: "pull", repo: known, number })),
  };
}
