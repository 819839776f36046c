import {
  type CanonicalRequest,
  type Content,
  entriesOf,
  isJsonArray,
  isJsonObject,
  type Json,
  type JsonObject,
  type Part,
} from "@oked-openshell/request";

export function asText(value: Json | undefined): string | undefined {
  return typeof value === "string" ? value : undefined;
}

export function asObject(value: Json | undefined): JsonObject {
  return isJsonObject(value) ? value : {};
}

/** Servers take a lone value for a list of one. */
export function asList(value: Json | undefined): readonly Json[] {
  return isJsonArray(value) ? value : isAbsent(value) ? [] : [value];
}

export function isAbsent(value: Json | undefined): value is null | undefined {
  return value === undefined || value === null;
}

/** Any value as it reads in a sentence. */
export function inWords(value: Json | undefined): string {
  if (isJsonArray(value)) return value.map(inWords).join(", ");
  if (isJsonObject(value)) return asText(value["name"]) ?? JSON.stringify(value);
  return String(value ?? "?");
}

export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? "" : "s"}`;
}

/** Every text in a value, or only those that lie under a key, at any depth. */
export function textsIn(value: Json | undefined, under?: string, found: string[] = []): string[] {
  if (typeof value === "string" && under === undefined) found.push(value);
  if (typeof value !== "object" || value === null) return found;
  for (const [key, inner] of entriesOf(value as JsonObject))
    textsIn(inner, key === under ? undefined : under, found);
  return found;
}

/** A body that is not an object goes under the name `body`. */
export function bodyFields(content: Content): JsonObject {
  switch (content.type) {
    case "json":
    case "form":
      return isJsonObject(content.value) ? content.value : { body: content.value };
    case "multipart": {
      const byName = [...Map.groupBy(content.parts, ({ name }) => name)];
      return Object.fromEntries(byName.map(([name, parts]) => [name, oneOrMany(parts.map(partValue))]));
    }
    case "bytes":
      return content.size === undefined ? {} : { content_bytes: content.size };
    default:
      return {};
  }
}

/** Adds the query's parameters as `?name`. */
export function withQuery(fields: JsonObject, { query, params }: CanonicalRequest): JsonObject {
  if (query === "") return fields;
  const all = { ...fields };
  for (const [name, value] of entriesOf(params)) all[`?${name}`] = value;
  return all;
}

export function utf8(bytes: Uint8Array): string {
  return new TextDecoder().decode(bytes);
}

function partValue({ filename, data }: Part): Json {
  return filename === undefined ? utf8(data) : { filename, bytes: data.length };
}

function oneOrMany(values: readonly Json[]): Json {
  return values.length === 1 ? (values[0] ?? null) : values;
}
