import { sha256 } from "./bytes.ts";
import { MULTIPART_DIGEST, withoutBoundary } from "./multipart.ts";
import type { CanonicalRequest, Header } from "./types.ts";

/** Headers that differ between honest tries of one request, and do not change what it does. */
const VOLATILE = new RegExp(
  `^(?:${[
    "user-agent|accept-(?:encoding|language|charset)",
    "(?:x-|x-ms-)?date|x-request-start",
    "traceparent|tracestate|baggage|b3|x-b3-[a-z]+|sentry-trace|uber-trace-id|newrelic|grpc-trace-bin",
    "x-datadog-(?:trace-id|parent-id|sampling-priority|origin|tags)|x-amzn-trace-id|x-cloud-trace-context",
    "(?:x-|x-ms-|x-github-)?(?:client-)?(?:request|correlation|trace)-id|amz-sdk-invocation-id",
    "(?:x-|x-stainless-)?retry-(?:count|attempt|num)|amz-sdk-request",
    "(?:x-)?idempotency-key|mcp-session-id",
    // Framing, which OpenShell hides but other callers pass on. The body's digest already covers it.
    "content-length|transfer-encoding|connection|keep-alive|expect",
  ].join("|")})$`,
);

/** What gh, git, Octokit, curl and the MCP SDK send with every request. It is bound, but not shown. */
const USUAL = new Set([
  "accept",
  "authorization",
  "cache-control",
  "content-type",
  "git-protocol",
  "graphql-features",
  "host",
  "mcp-protocol-version",
  "pragma",
  "sec-fetch-mode",
  "time-zone",
  "x-gh-cache-ttl",
  "x-github-api-version",
]);

/**
 * The hex SHA-256 of the sandbox id, method, host, path, query and body digest, joined by newlines.
 * Undefined while the body's digest cannot be known. Headers are not covered: see `binding`.
 *
 * @example requestHash(canonicalize(raw), "sandbox-1")
 */
export function requestHash(request: CanonicalRequest, sandboxId: string): string | undefined {
  const { method, host, path, query, bodyDigest } = request;
  if (bodyDigest === undefined) return undefined;
  return sha256(`${sandboxId}\n${method}\n${host}\n${path}\n${query}\n${bodyDigest}`);
}

/**
 * A digest of the scheme, the port and every header that is not volatile. Headers of different
 * names may come in any order. It cannot cover those that OpenShell hides, such as Authorization.
 *
 * @example binding(request, ["x-build-id"])
 */
export function binding(request: CanonicalRequest, volatileHeaders: readonly string[] = []): string {
  const headers = boundHeaders(request, volatileHeaders)
    .sort((a, b) => Number(a.name > b.name) - Number(a.name < b.name))
    .map(({ name, value }) => [name, name === "content-type" ? boundContentType(request, value) : value]);
  return sha256(JSON.stringify([request.scheme.toLowerCase(), request.port, headers]));
}

/**
 * The bound headers that ordinary clients do not send. Their values are not masked.
 *
 * @example unusualHeaders(request) // [{ name: "x-http-method-override", value: "DELETE" }]
 */
export function unusualHeaders(request: CanonicalRequest, volatileHeaders: readonly string[] = []): Header[] {
  return boundHeaders(request, volatileHeaders).filter(({ name }) => !USUAL.has(name));
}

function boundHeaders({ headers }: CanonicalRequest, volatileHeaders: readonly string[]): Header[] {
  const declared = volatileHeaders.map((name) => name.trim().toLowerCase());
  return headers.filter(({ name }) => !VOLATILE.test(name) && !declared.includes(name));
}

/** Where the raw bytes were hashed the boundary stays bound, since another would split them anew. */
function boundContentType({ bodyDigest }: CanonicalRequest, value: string): string {
  return bodyDigest?.startsWith(MULTIPART_DIGEST) ? withoutBoundary(value) : value;
}
