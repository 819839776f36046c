import { sha256 } from "./bytes.ts";
import { createBodyCollector } from "./collector.ts";
import { holdsPlaceholder } from "./credentials.ts";
import { decodeFields } from "./form.ts";
import { withLowerCaseNames } from "./headers.ts";
import { interpret, type Interpretation, isRead, overridesRequestLine } from "./interpret.ts";
import { MAX_BODY_BYTES } from "./limits.ts";
import { isGithub, normalHost, percentDecoded, routeOf } from "./route.ts";
import type { CanonicalRequest, JsonObject, RawBody, RawRequest, RequestOptions, Route } from "./types.ts";

const NO_PARAMS: JsonObject = Object.freeze({});
const NO_BODY = {
  content: { type: "empty" },
  ambiguities: [],
  methodOverrides: [],
  bodyDigest: sha256(""),
} as const;

/**
 * Reads a request once, for everything that judges it. The body is parsed and hashed on first use.
 * It never throws: what cannot be read has `unreadable` content. It does not say what is risky.
 *
 * @example
 * const head = { method: "POST", scheme: "https", host: "api.github.com", port: 443, query: "", headers: [] };
 * canonicalize({ ...head, path: "/markdown", body: Buffer.from('{"text":"hi"}') }).content;
 * // { type: "json", value: { text: "hi" } }
 */
export function canonicalize(raw: RawRequest, options?: RequestOptions): CanonicalRequest {
  const { method, scheme, port, path, query, body } = raw;
  const host = normalHost(raw.host);
  const headers = withLowerCaseNames(raw.headers);
  const route = routeOf(raw, options);
  const params = query === "" ? NO_PARAMS : decodeFields(query);
  const hasPlaceholder = isGithub(route) && (hidesPlaceholder(path) || hidesPlaceholder(query));
  const request = { method, scheme, host, port, path, query, headers, body, route, params, hasPlaceholder };
  if (isPlainRead(request, route)) return Object.assign(request, NO_BODY);

  let interpretation: Interpretation | undefined;
  let digest: string | undefined;
  const read = (): Interpretation => (interpretation ??= interpret(request, route, params));
  return {
    ...request,
    get content() {
      return read().content;
    },
    get ambiguities() {
      return read().ambiguities;
    },
    get methodOverrides() {
      return read().methodOverrides;
    },
    get bodyDigest() {
      return (digest ??= read().stableDigest?.() ?? digestOf(body, request, options));
    },
  };
}

/** Most requests are reads with nothing to interpret. */
function isPlainRead({ method, body, query, headers }: RawRequest, route: Route): boolean {
  if (!isRead(method) || !(body instanceof Uint8Array) || body.length > 0) return false;
  if (route.protocol === "github-graphql" || headers.some(overridesRequestLine)) return false;
  return !percentDecoded(query).includes("_method");
}

/** Decoded twice, as we do not know how many hands decode it before the credential goes in. */
function hidesPlaceholder(text: string): boolean {
  return text !== "" && holdsPlaceholder(percentDecoded(percentDecoded(text)));
}

function digestOf(
  body: RawBody,
  request: RawRequest,
  options: RequestOptions | undefined,
): string | undefined {
  if (body === "unseen") return undefined;
  if (!(body instanceof Uint8Array)) return body.whole?.digest;
  if (body.length <= MAX_BODY_BYTES) return sha256(body);
  const collector = createBodyCollector(request, options);
  collector.add(body);
  return digestOf(collector.end(), request, options);
}
