import { MAX_FIELDS, MAX_FORM_LENGTH } from "./limits.ts";
import { pastLimit, type Reading } from "./reading.ts";
import type { JsonObject } from "./types.ts";

/** Decodes a query or a form. A repeated name holds a list. */
export function decodeFields(text: string): JsonObject {
  const fields = new Map<string, string | string[]>();
  // The `&` keeps a leading `?` in the first name, where a server would leave it.
  for (const [name, value] of new URLSearchParams(`&${text}`)) {
    const earlier = fields.get(name);
    if (Array.isArray(earlier)) earlier.push(value);
    else fields.set(name, earlier === undefined ? value : [earlier, value]);
  }
  return Object.fromEntries(fields);
}

export function parseForm(text: string, reading: Reading): JsonObject {
  if (text.length > MAX_FORM_LENGTH) throw pastLimit(MAX_FORM_LENGTH, "characters in a form");
  if (text.split(/[&;]/, MAX_FIELDS + 1).length > MAX_FIELDS) throw pastLimit(MAX_FIELDS, "form fields");
  const fields = decodeFields(text);
  if (repeatsName(fields))
    reading.ambiguities.add("A form field appears twice, and a server may take either value.");
  return fields;
}

/** `name[]` is how a list is meant to be sent. */
export function repeatsName(fields: JsonObject): boolean {
  return Object.entries(fields).some(([name, value]) => Array.isArray(value) && !name.endsWith("[]"));
}

/** Rack and PHP file `name[x]` and `[name]` under `name`. */
export function baseName(name: string): string {
  return /[^[\] ]+/.exec(name)?.[0] ?? name;
}

/** The fields that a server would find if it took this JSON for the form that it is labelled as. */
export function fieldsInsideJson(text: string, reading: Reading): [string, string][] {
  const fields: [string, string][] = [];
  if (!text.includes("&") || !text.includes("=")) return fields;
  const pieces = text.split("&", 10 * MAX_FIELDS + 1);
  if (pieces.length > 10 * MAX_FIELDS)
    reading.ambiguities.add("The JSON body could also be read as a long form.");
  for (const piece of pieces.slice(1)) {
    const [pair] = /^[\w.%+[\] -]{1,200}=[^"]{0,200}/.exec(piece) ?? [];
    if (pair !== undefined) fields.push(...new URLSearchParams(pair));
  }
  return fields;
}
