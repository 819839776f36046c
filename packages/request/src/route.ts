import { unescape } from "node:querystring";
import type { GitService, RequestHead, RequestOptions, Route } from "./types.ts";

type Target = Pick<RequestHead, "host" | "path">;

interface GithubHost {
  readonly site: string;
  /** An Enterprise Server has its API and its web pages on one host. */
  readonly role: "api" | "web" | "gist" | "server";
}

const HTTP: Route = { protocol: "http" };

const GITHUB_COM = new Map<string, GithubHost>([
  ["api.github.com", { site: "github.com", role: "api" }],
  ["uploads.github.com", { site: "github.com", role: "api" }],
  ["github.com", { site: "github.com", role: "web" }],
  ["www.github.com", { site: "github.com", role: "web" }],
  ["gist.github.com", { site: "github.com", role: "gist" }],
]);

const SUBDOMAIN = /^(api|uploads|gist)\.(.+)$/;
const DATA_RESIDENCY_SITE = /^[^.]+\.ghe\.com$/;
const MAY_BE_MORE_THAN_REST = /^\/*(?:api|graphql|[^/]*%)/i;
const GIT_PATH =
  /^((?:[^/]+\/)?[^/]+?)(?:\.git)?\/(info\/refs|git-upload-pack|git-receive-pack|info\/lfs(?:\/.*)?)$/is;
const DOT_SEGMENT = /(?:^|\/)\.\.?(?:[/;]|$)/;

/**
 * Names the protocol of a request from its host and path. It does not check that the endpoint exists.
 *
 * @example routeOf({ host: "api.github.com", path: "/graphql" }).protocol // "github-graphql"
 */
export function routeOf(head: Target, options: RequestOptions = {}): Route {
  const host = normalHost(head.host);
  const github = GITHUB_COM.get(host) ?? enterpriseHost(host, options.enterpriseHosts ?? []);
  return github ? githubRoute(github, head.path) : otherRoute(host, head.path, options.mcpEndpoints ?? []);
}

export function normalHost(host: string): string {
  return (host.endsWith(".") ? host.slice(0, -1) : host).toLowerCase();
}

export function isGithub(route: Route): boolean {
  return route.protocol === "mcp" ? route.official : route.protocol !== "http";
}

/** Is the body a file or plain text that GitHub stores or renders as it is? */
export function takesRawBody({ host, path }: Target, route: Route): boolean {
  if (route.protocol === "git") return route.service === "upload-pack";
  if (route.protocol !== "github-rest") return false;
  const isUploadHost = host.startsWith("uploads.") || path.startsWith("/api/uploads/");
  return isUploadHost ? /\/releases\/[^/]+\/assets\/?$/i.test(path) : route.apiPath === "/markdown/raw";
}

export function percentDecoded(text: string): string {
  return text.includes("%") ? unescape(text) : text;
}

export function hasDotSegment(path: string): boolean {
  return DOT_SEGMENT.test(percentDecoded(path));
}

function enterpriseHost(host: string, servers: readonly string[]): GithubHost | undefined {
  const isServer = (name: string): boolean => servers.some((server) => normalHost(server.trim()) === name);
  if (isServer(host)) return { site: host, role: "server" };
  if (DATA_RESIDENCY_SITE.test(host)) return { site: host, role: "web" };
  const [, label, site] = SUBDOMAIN.exec(host) ?? [];
  if (site === undefined || !(DATA_RESIDENCY_SITE.test(site) || isServer(site))) return undefined;
  return { site, role: label === "gist" ? "gist" : "api" };
}

function githubRoute({ site, role }: GithubHost, path: string): Route {
  if (role === "api" && !MAY_BE_MORE_THAN_REST.test(path))
    return { protocol: "github-rest", site, apiPath: path };
  const segments = path.split("/").filter(Boolean);
  const api = role === "api" || role === "server" ? apiRoute(site, segments) : undefined;
  if (api) return api;
  if (role === "api") return { protocol: "github-rest", site, apiPath: path };
  return gitRoute(site, role, path) ?? { protocol: "github-web", site };
}

function apiRoute(site: string, segments: readonly string[]): Route | undefined {
  const words = segments.map((segment) => percentDecoded(segment).toLowerCase());
  if (/^(?:api\/(?:v3\/)?)?graphql\/*$/.test(words.join("/"))) return { protocol: "github-graphql", site };
  if (words[0] !== "api" || (words[1] !== "v3" && words[1] !== "uploads")) return undefined;
  return { protocol: "github-rest", site, apiPath: `/${segments.slice(2).join("/")}` };
}

/** A wiki is the repository `owner/name.wiki`, and a gist is `gist/id`. */
function gitRoute(site: string, role: GithubHost["role"], path: string): Route | undefined {
  const [, name, endpoint] = GIT_PATH.exec(percentDecoded(path).split("/").filter(Boolean).join("/")) ?? [];
  if (name === undefined || endpoint === undefined) return undefined;
  if (role !== "gist" && !name.includes("/")) return undefined;
  const repo = role === "gist" ? `gist/${name.slice(name.indexOf("/") + 1)}` : name;
  return { protocol: "git", site, repo, service: gitService(endpoint.toLowerCase()) };
}

function gitService(endpoint: string): GitService {
  if (endpoint === "git-upload-pack") return "upload-pack";
  if (endpoint === "git-receive-pack") return "receive-pack";
  return endpoint === "info/refs" ? "info-refs" : "lfs";
}

/** MCP's protocol traffic passes unasked, so only the exact spelling of its path counts. */
function otherRoute(host: string, path: string, endpoints: readonly string[]): Route {
  const bare = withoutTrailingSlash(path);
  if (host === "api.githubcopilot.com" && `${bare}/`.startsWith("/mcp/") && !hasDotSegment(path)) {
    return { protocol: "mcp", official: true };
  }
  const isMcp = bare === "/mcp" || endpoints.some((endpoint) => isEndpoint(endpoint.trim(), host, bare));
  return isMcp ? { protocol: "mcp", official: false } : HTTP;
}

function isEndpoint(endpoint: string, host: string, path: string): boolean {
  const slash = `${endpoint}/`.indexOf("/");
  return (
    withoutTrailingSlash(endpoint.slice(slash)) === path && normalHost(endpoint.slice(0, slash)) === host
  );
}

function withoutTrailingSlash(path: string): string {
  return path.endsWith("/") ? path.slice(0, -1) : path;
}
