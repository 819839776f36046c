import { scanJson } from "./json-scan.ts";
import { MAX_BATCH, MAX_JSON_VALUES } from "./limits.ts";
import { pastLimit, type Reading, Unreadable } from "./reading.ts";
import type { Json, JsonObject } from "./types.ts";

export interface ParsedJson {
  /** A number that a double cannot hold is kept as a string of its digits. */
  readonly value: Json;
  /** False if a number would be written again with other characters, as `1.0` is. */
  readonly plainNumbers: boolean;
}

export function isJsonObject(value: Json | undefined): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function isJsonArray(value: Json | undefined): value is readonly Json[] {
  return Array.isArray(value);
}

/** Several times as fast as `Object.entries` on an object of thousands of keys. */
export function entriesOf(object: JsonObject): [string, Json][] {
  return Object.keys(object).map((key) => [key, object[key] ?? null]);
}

export function parseJson(text: string, reading: Reading, maxValues = MAX_JSON_VALUES): ParsedJson {
  const { keys, plainNumbers } = scanJson(text, reading, maxValues);
  let value: Json;
  try {
    value = plainNumbers ? (JSON.parse(text) as Json) : parseWithNumbers(text, exactNumber);
  } catch {
    throw new Unreadable("The body is not valid JSON.");
  }
  // The parser keeps one of two equal keys, however they were escaped, so a repeat shows as a loss.
  let kept = 0;
  forEachObject(value, (names) => {
    kept += names.length;
    if (names.some(isTreacherous))
      reading.ambiguities.add("A JSON key means different things to different servers.");
  });
  if (kept !== keys) reading.ambiguities.add("A JSON key appears twice, and a server may take either value.");
  return { value, plainNumbers };
}

/** Parses JSON, with each number made from its source text by `convert`. */
export function parseWithNumbers(text: string, convert: (source: string) => Json): Json {
  const revive = (_key: string, value: Json, context?: { source?: string }): Json =>
    typeof value === "number" && context?.source !== undefined ? convert(context.source) : value;
  return JSON.parse(text, revive) as Json;
}

export function exactNumber(source: string): number | string {
  const value = Number(source);
  return Math.abs(value) > Number.MAX_SAFE_INTEGER ? source : value;
}

/** The members of a batch, or the one value that is not a batch. */
export function batchOf(value: Json): readonly Json[] {
  if (!isJsonArray(value)) return [value];
  if (value.length === 0) throw new Unreadable("The body is an empty batch.");
  if (value.length > MAX_BATCH) throw pastLimit(MAX_BATCH, "members in a batch");
  return value;
}

/** Calls `visit` with the keys of every object in `value`. */
export function forEachObject(value: Json | undefined, visit: (keys: readonly string[]) => void): void {
  if (isJsonArray(value)) {
    for (const item of value) forEachObject(item, visit);
  } else if (isJsonObject(value)) {
    const keys = Object.keys(value);
    visit(keys);
    for (const key of keys) forEachObject(value[key], visit);
  }
}

/** Servers merge `__proto__` into its parent, end a key at NUL, and drop half a surrogate pair. */
function isTreacherous(key: string): boolean {
  return key === "__proto__" || key.includes("\0") || !key.isWellFormed();
}
