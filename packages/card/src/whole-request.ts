import { isUtf8 } from "node:buffer";
import type { Effect } from "@oked-openshell/classifier";
import { type CanonicalRequest, isJsonObject, type JsonObject, type Part } from "@oked-openshell/request";
import { type Leaf, leavesOf, nameOf, textOf } from "./leaves.ts";
import { LIMITS } from "./limits.ts";
import { maskPairs } from "./secrets.ts";
import { effectLine } from "./subline.ts";
import { line, listing, plural, quotation } from "./text.ts";

/** The request for a person who wants more than the card: masked as the card is, and cut far later. */
export function wholeRequest(request: CanonicalRequest, effects: readonly Effect[]): string {
  const { method, scheme, path, query, headers } = request;
  const url = `${method} ${scheme}://${authorityOf(request)}${path}${query && `?${query}`}`;
  const headerLeaves = headers.map(({ name, value }) => ({ key: name, parent: undefined, value }));
  const previews = effects.flatMap(({ preview }) => preview ?? []);
  return [
    [line(url, LIMITS.wholeLine, maskPairs), ...leafLines(headerLeaves, "header")],
    bodyLines(request),
    effects.length > 1
      ? section([...effects.entries()], ([index, effect]) => effectLine(effect, index + 1), "action")
      : [],
    section(previews, ({ label, text }) => `${line(label, LIMITS.name)}:\n${quote(text)}`, "preview"),
  ]
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join("\n"))
    .join("\n\n");
}

export function authorityOf({ scheme, host, port }: CanonicalRequest): string {
  return port === (scheme === "http" ? 80 : 443) ? host : `${host}:${port}`;
}

function bodyLines({ content, ambiguities, body }: CanonicalRequest): string[] {
  if (body === "unseen") return ["(a body that we were not shown)"];
  const sent = body instanceof Uint8Array ? body : body.start;
  // Our reading of an ambiguous body is only one of two, so the person gets what was sent.
  if (ambiguities.length > 0 && sent.length > 0 && isUtf8(sent)) return [bytesText(sent)];
  switch (content.type) {
    case "empty":
      return [];
    case "json":
    case "form":
      return fieldLines(isJsonObject(content.value) ? content.value : { body: content.value });
    case "graphql":
      return fieldLines(
        numbered(
          content.operations.flatMap(({ type, fields }) =>
            fields.map(({ name, args }) => ({ [`${type}.${name}`]: args })),
          ),
        ),
      );
    case "mcp":
      return fieldLines(numbered(content.messages));
    case "multipart":
      return section(content.parts, partText, "part");
    case "push":
      return [
        ...section(
          content.commands,
          ({ ref, from, to }) => `${line(ref, LIMITS.resource)}: ${from ?? "(new)"} -> ${to ?? "(deleted)"}`,
          "ref",
        ),
        ...fieldLines(content.options.length > 0 ? { options: content.options } : {}),
      ];
    default:
      return [bytesText(sent)];
  }
}

function numbered(items: readonly JsonObject[]): JsonObject {
  return items.length === 1 && items[0]
    ? items[0]
    : Object.fromEntries(items.map((item, index) => [index + 1, item]));
}

function fieldLines(fields: JsonObject): string[] {
  return leafLines(leavesOf(fields), "field");
}

function leafLines(leaves: readonly Leaf[], noun: string): string[] {
  return section(leaves, leafText, noun);
}

function leafText(leaf: Leaf): string {
  return `${nameOf(leaf)}: ${line(textOf(leaf), LIMITS.wholeLine)}`;
}

function partText({ name, filename, data }: Part): string {
  if (filename === undefined)
    return leafText({ key: name, parent: undefined, value: new TextDecoder().decode(data) });
  return `${leafText({ key: name, parent: undefined, value: filename })} (a file of ${plural(data.length, "byte")})`;
}

function bytesText(bytes: Uint8Array): string {
  if (!isUtf8(bytes)) return `(${plural(bytes.length, "byte")} of binary data)`;
  return quote(new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes), maskPairs);
}

function quote(text: string, mask?: typeof maskPairs): string {
  return quotation(text, LIMITS.wholeText, "\n> ".length, mask);
}

function section<T>(items: readonly T[], toText: (item: T) => string, noun: string): string[] {
  return listing(items, toText, { ...LIMITS.wholeSection, noun });
}
