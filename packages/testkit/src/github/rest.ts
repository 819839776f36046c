import { GithubError, found } from "./errors.ts";
import { CODE_ROUTES } from "./rest-code.ts";
import { PROJECT_ROUTES } from "./rest-project.ts";
import type { Call } from "./route.ts";
import { VIEWER } from "./shapes.ts";
import type { Site } from "./site.ts";

export interface Answer {
  readonly status: number;
  readonly headers?: Readonly<Record<string, string>>;
  readonly json: unknown;
}

/** What the caller's token may do. */
export interface Access {
  readonly write: boolean;
  readonly contents: boolean;
}

export interface RestRequest {
  readonly method: string;
  readonly url: URL;
  /** Where redirects point. */
  readonly origin: string;
  readonly access: Access;
  readonly body: unknown;
  readonly upload: Call<never>["upload"];
}

export const NOT_ACCESSIBLE = "Resource not accessible by personal access token";

const ROUTES = [...PROJECT_ROUTES, ...CODE_ROUTES];
const QUOTA = { limit: 5000, remaining: 5000, used: 0, reset: 0 };
const AT_THE_ROOT = new Map<string, unknown>([
  ["GET /user", VIEWER],
  ["GET /rate_limit", { resources: { core: QUOTA, graphql: QUOTA }, rate: QUOTA }],
]);

export function answerRest(
  site: Site,
  { url, origin, access, body, upload, ...request }: RestRequest,
): Answer {
  const method = request.method === "HEAD" ? "GET" : request.method;
  const atTheRoot = AT_THE_ROOT.get(`${method} ${url.pathname}`);
  if (atTheRoot) return { status: 200, json: atTheRoot };

  const [, name, id, rest = ""] =
    /^\/(?:repos\/([^/]+\/[^/]+)|repositories\/(\d+))(\/.*)?$/.exec(url.pathname) ?? [];
  const repo = found(name ? site.byName(name) : site.byId(Number(id)));
  if (name && name.toLowerCase() !== repo.name.toLowerCase()) {
    const location = `${origin}/repositories/${repo.id}${rest}${url.search}`;
    const json = { message: "Moved Permanently", url: location };
    return { status: method === "GET" ? 301 : 307, headers: { location }, json };
  }

  const line = `${method} ${decodeURIComponent(rest)}`;
  const route = found(ROUTES.find(({ pattern }) => pattern.test(line)));
  if ((method !== "GET" && !access.write) || (!access.contents && CODE_ROUTES.includes(route))) {
    throw new GithubError(403, NOT_ACCESSIBLE);
  }
  const call = { site, repo, query: url.searchParams, body: body as never, upload };
  return { status: route.status, json: route.handle(call, ...found(line.match(route.pattern)?.slice(1))) };
}
