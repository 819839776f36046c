import type { Header, RawRequest } from "@oked-openshell/request";
import type { RequestInput } from "./types.ts";

/** A URL parser resolves `..`, which not every client does, so a plain path is taken as it is written. */
const WRITTEN_PATH = /^https?:\/\/[^/?#\\]+(\/[!"$->@-[\]-~]*)(?:[?#]|$)/i;

/**
 * Turns a request as `fetch` takes it into the parts that `canonicalize` reads. It throws a
 * `TypeError` if the URL is not a whole http or https one. Headers are not validated.
 *
 * @example toRawRequest({ method: "GET", url: "https://api.github.com/user?a=1" }).query // "a=1"
 */
export function toRawRequest({ method, url, headers, body }: RequestInput): RawRequest {
  const parsed = URL.parse(String(url));
  if (parsed?.protocol !== "https:" && parsed?.protocol !== "http:") {
    throw new TypeError("The URL is not a whole http or https one.");
  }
  const scheme = parsed.protocol.slice(0, -1);
  return {
    method,
    scheme,
    host: parsed.hostname,
    port: Number(parsed.port || (scheme === "https" ? 443 : 80)),
    path: WRITTEN_PATH.exec(String(url))?.[1] ?? parsed.pathname,
    query: parsed.search.slice(1),
    headers: toHeaders(headers),
    body: toBytes(body),
  };
}

function toHeaders(headers: RequestInput["headers"] = []): Header[] {
  const pairs = Symbol.iterator in headers ? [...headers] : Object.entries(headers);
  return pairs.map(([name, value]) => ({ name, value }));
}

function toBytes(body: RequestInput["body"]): Uint8Array {
  if (body instanceof Uint8Array) return body;
  if (body === undefined || body === null) return new Uint8Array();
  return Buffer.from(typeof body === "string" ? body : JSON.stringify(body));
}
