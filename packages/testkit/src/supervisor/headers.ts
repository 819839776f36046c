import { failure } from "./refusal.ts";
import type { Header, Mutation } from "./types.ts";

/** These belong to one connection, so they are neither shown nor forwarded. */
const HOP_BY_HOP =
  /^(proxy-(authorization|authenticate|connection)|content-length|transfer-encoding|connection|keep-alive|te|trailer|upgrade|expect)$/;
/** These go upstream unseen. */
const HIDDEN = /^(authorization|cookie|host|x-amz-.*|x-openshell-credential.*)$/;
const PLACEHOLDER = /openshell:resolve:env:|OPENSHELL-RESOLVE-ENV-/;
const MAX_MUTATIONS = 64;

export function pairsOf(raw: readonly string[]): Header[] {
  return raw.flatMap((name, at) => (at % 2 ? [] : [{ name: name.toLowerCase(), value: raw[at + 1] ?? "" }]));
}

export function endToEnd(headers: readonly Header[]): Header[] {
  const named = headers
    .filter(({ name }) => name === "connection")
    .flatMap(({ value }) => value.toLowerCase().split(/\s*,\s*/));
  return headers.filter(({ name }) => !HOP_BY_HOP.test(name) && !named.includes(name));
}

export const visible = (headers: readonly Header[]): Header[] =>
  endToEnd(headers).filter(({ name }) => !HIDDEN.test(name));

export const withoutPlaceholders = (headers: readonly Header[]): Header[] =>
  headers.filter(({ value }) => !PLACEHOLDER.test(value));

/** Applies all of a middleware's mutations in order, or fails. */
export function mutate(original: readonly Header[], mutations: readonly Mutation[]): Header[] {
  if (mutations.length > MAX_MUTATIONS) throw failure("header_mutation_over_limit");
  let headers = [...original];
  for (const { write, remove } of mutations) {
    const name = (write ?? remove)?.name.toLowerCase() ?? "";
    const action = write?.onExisting.replace("EXISTING_HEADER_ACTION_", "") ?? "REMOVE";
    const value = write?.value ?? "";
    const isWritable = /^[\w!#$%&'*+.^`|~-]+$/.test(name) && !HIDDEN.test(name) && !HOP_BY_HOP.test(name);
    if (!isWritable || action === "UNSPECIFIED" || /\p{Cc}/u.test(value) || PLACEHOLDER.test(value)) {
      throw failure("header_mutation_invalid");
    }
    if (action === "SKIP" && headers.some((header) => header.name === name)) continue;
    if (action !== "APPEND") headers = headers.filter((header) => header.name !== name);
    if (write) headers.push({ name, value });
  }
  return headers;
}
