import {
  entriesOf,
  isJsonArray,
  isJsonObject,
  type Json,
  type JsonObject,
  MASK,
} from "@oked-openshell/request";
import { isSecret } from "./secrets.ts";
import { line } from "./text.ts";

const MAX_NAME = 80;

/** One value that needs no further nesting: a scalar, a list of scalars, or an empty object. */
export interface Leaf {
  readonly key: string;
  readonly parent: Leaf | undefined;
  readonly value: Json;
  /** Remembered by `nameOf`. */
  path?: string;
}

/** Several parts of a card walk the same fields, which may be tens of thousands. */
const walked = new WeakMap<JsonObject, readonly Leaf[]>();

export function leavesOf(fields: JsonObject): readonly Leaf[] {
  const known = walked.get(fields);
  if (known) return known;
  const leaves: Leaf[] = [];
  function visit(leaf: Leaf): void {
    const { value } = leaf;
    const isNested = isJsonArray(value)
      ? value.some((item) => typeof item === "object" && item)
      : isJsonObject(value);
    const entries: [string, Json][] = isNested ? entriesOf(value as JsonObject) : [];
    if (entries.length === 0) leaves.push(leaf);
    for (const [key, inner] of entries) visit({ key, parent: leaf, value: inner });
  }
  for (const [key, value] of entriesOf(fields)) visit({ key, parent: undefined, value });
  walked.set(fields, leaves);
  return leaves;
}

export function keysOf({ key, parent }: Leaf): string[] {
  return parent ? [...keysOf(parent), key] : [key];
}

/** The dotted name. One that is not a plain word is quoted, so that it cannot pose as a whole line. */
export function nameOf(leaf: Leaf): string {
  const name = line(shownPath(leaf), MAX_NAME);
  return /^[\w?.@$[\]-]+$/.test(name) ? name : `"${name}"`;
}

/** Many leaves share a parent, whose key may be megabytes long. */
function shownPath(leaf: Leaf): string {
  return (leaf.path ??= (leaf.parent ? `${shownPath(leaf.parent)}.` : "") + line(leaf.key, MAX_NAME));
}

/** The value as text, masked by its key. Masking by shape is left to `line` and `quotation`. */
export function textOf(leaf: Leaf): string {
  const { value } = leaf;
  if (isJsonObject(value)) return "{}";
  if (isJsonArray(value) && value.length === 0) return "[]";
  const text = [value]
    .flat()
    .map((item) => (typeof item === "string" ? item : JSON.stringify(item)))
    .join(", ");
  const keys = keysOf(leaf);
  if (isSecret(keys, text)) return MASK;
  // Base64 tells a person nothing, and would carry a secret past the masks.
  const isEncodedFile =
    /^contents?$/.test(leaf.key) && /^[A-Za-z\d+/=\n]{24}/.test(text) && !/[^A-Za-z\d+/=\r\n]/.test(text);
  if (isEncodedFile) return `(${Buffer.byteLength(text, "base64")} bytes in base64)`;
  return text === "" ? '""' : text;
}
