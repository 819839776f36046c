import { sha256 } from "./bytes.ts";
import { createBodyCollector } from "./collector.ts";
import { holdsPlaceholder } from "./credentials.ts";
import { decodeFields } from "./form.ts";
import { withLowerCaseNames } from "./headers.ts";
import { interpret, type Interpretation, isReadMethod, overridesRequestLine } from "./interpret.ts";
import { MAX_BODY_BYTES } from "./limits.ts";
import { isGithub, normalHost, percentDecoded, routeOf } from "./route.ts";
import type { CanonicalRequest, Content, Header, JsonObject, RawBody } from "./types.ts";
import type { RawRequest, RequestOptions, Route } from "./types.ts";

const NO_PARAMS: JsonObject = Object.freeze({});
const EMPTY_DIGEST = sha256("");
const NO_BODY: Interpretation = {
  content: { type: "empty" },
  ambiguities: [],
  methodOverrides: [],
  stableDigest: () => EMPTY_DIGEST,
};

/**
 * Reads a request once, for everything that judges it. The body is parsed and hashed on first use, by
 * getters that a spread does not copy. It never throws: what cannot be read has `unreadable` content.
 * It does not say what is risky.
 *
 * @example
 * const head = { method: "POST", scheme: "https", host: "api.github.com", port: 443, query: "", headers: [] };
 * canonicalize({ ...head, path: "/markdown", body: Buffer.from('{"text":"hi"}') }).content;
 * // { type: "json", value: { text: "hi" } }
 */
export function canonicalize(raw: RawRequest, options?: RequestOptions): CanonicalRequest {
  return new LazyRequest(raw, options);
}

/** A class, since V8 keeps an object literal that has getters, and so its body, until a full collection. */
class LazyRequest implements CanonicalRequest {
  readonly method: string;
  readonly scheme: string;
  readonly host: string;
  readonly port: number;
  readonly path: string;
  readonly query: string;
  readonly headers: readonly Header[];
  readonly body: RawBody;
  readonly route: Route;
  readonly params: JsonObject;
  readonly hasPlaceholder: boolean;
  readonly #options: RequestOptions | undefined;
  #interpretation: Interpretation | undefined;
  #digest: string | undefined;

  constructor(raw: RawRequest, options: RequestOptions | undefined) {
    this.method = raw.method;
    this.scheme = raw.scheme;
    this.host = normalHost(raw.host);
    this.port = raw.port;
    this.path = raw.path;
    this.query = raw.query;
    this.headers = withLowerCaseNames(raw.headers);
    this.body = raw.body;
    this.route = routeOf(raw, options);
    this.params = raw.query === "" ? NO_PARAMS : decodeFields(raw.query);
    this.hasPlaceholder = isGithub(this.route) && (hidesPlaceholder(raw.path) || hidesPlaceholder(raw.query));
    this.#options = options;
  }

  get content(): Content {
    return this.#read().content;
  }

  get ambiguities(): readonly string[] {
    return this.#read().ambiguities;
  }

  get methodOverrides(): readonly string[] {
    return this.#read().methodOverrides;
  }

  get bodyDigest(): string | undefined {
    return (this.#digest ??= this.#read().stableDigest?.() ?? digestOf(this.body, this, this.#options));
  }

  #read(): Interpretation {
    const { route, params } = this;
    return (this.#interpretation ??= isPlainRead(this, route) ? NO_BODY : interpret(this, route, params));
  }
}

/** Most requests are reads with nothing to interpret. */
function isPlainRead({ method, body, query, headers }: RawRequest, route: Route): boolean {
  if (!isReadMethod(method) || !(body instanceof Uint8Array) || body.length > 0) return false;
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
