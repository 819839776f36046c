import { sha256 } from "./bytes.ts";
import { batchOf, forEachObject, isJsonArray, isJsonObject, parseJson, parseWithNumbers } from "./json.ts";
import { MAX_MCP_VALUES } from "./limits.ts";
import { type ParsedBody, type Reading, Unreadable } from "./reading.ts";
import type { Json, JsonObject } from "./types.ts";

const MESSAGE_KEYS = new Set(["jsonrpc", "id", "method", "params", "result", "error"]);
const PARAMS_KEYS = new Set(["name", "arguments", "_meta"]);
const KEY_CASE = "A JSON key differs from another only by letter case, which some MCP servers ignore.";

/** Not yet in TypeScript's library, though every supported Node has it. */
const { rawJSON, isRawJSON } = JSON as unknown as {
  rawJSON: (source: string) => Json;
  isRawJSON: (value: unknown) => boolean;
};

export function parseMcp(text: string, reading: Reading): ParsedBody {
  const { value, plainNumbers } = parseJson(text, reading, MAX_MCP_VALUES);
  const messages = batchOf(value);
  if (!messages.every(isMessage)) throw new Unreadable("The body is not a JSON-RPC message.");

  forEachObject(value, (keys) => {
    if (keys.length > 1 && new Set(keys.map(foldCase)).size < keys.length) reading.ambiguities.add(KEY_CASE);
  });
  for (const message of messages) {
    if (misspells(message, MESSAGE_KEYS) || misspells(message["params"], PARAMS_KEYS)) {
      reading.ambiguities.add(KEY_CASE);
    }
    if ("method" in message && ("result" in message || "error" in message)) {
      reading.ambiguities.add("A JSON-RPC message is both a call and an answer.");
    }
  }
  return {
    content: { type: "mcp", messages },
    parameters: isJsonObject(value) ? Object.entries(value) : [],
    stableDigest: () => stableDigest(plainNumbers ? value : parseWithNumbers(text, rawJSON)),
  };
}

function isMessage(value: Json): value is JsonObject {
  if (!isJsonObject(value) || value["jsonrpc"] !== "2.0") return false;
  return "method" in value ? typeof value["method"] === "string" : "result" in value || "error" in value;
}

/** Through upper case, so that `ſ` meets `s` and the Kelvin sign meets `k`, as they do in Go. */
function foldCase(key: string): string {
  return key.toLowerCase().toUpperCase().toLowerCase();
}

function misspells(value: Json | undefined, known: ReadonlySet<string>): boolean {
  return isJsonObject(value) && Object.keys(value).some((key) => !known.has(key) && known.has(foldCase(key)));
}

function stableDigest(value: Json): string {
  const stable = isJsonArray(value) ? value.map(withoutCounters) : withoutCounters(value);
  return `mcp:${sha256(sortedJson(stable))}`;
}

/** A call stays distinct from a notification, and an answer keeps the id of what it answers. */
function withoutCounters(message: Json): Json {
  if (!isJsonObject(message) || !("method" in message)) return message;
  const { id, params, ...rest } = message;
  return {
    ...rest,
    ...(id !== undefined && { id: isCounter(id) ? 0 : id }),
    ...(params !== undefined && { params: withoutProgressToken(params) }),
  };
}

function withoutProgressToken(params: Json): Json {
  if (!isJsonObject(params)) return params;
  const { _meta: meta, ...rest } = params;
  if (!isJsonObject(meta) || !isCounter(meta["progressToken"])) return params;
  const { progressToken: _token, ...kept } = meta;
  return Object.keys(kept).length > 0 ? { ...rest, _meta: kept } : rest;
}

function isCounter(value: Json | undefined): boolean {
  return typeof value === "string" || typeof value === "number" || isRawJSON(value);
}

/** A model writes the arguments afresh on each try, not always in the same order. */
function sortedJson(value: Json | undefined): string {
  if (isJsonArray(value)) return `[${value.map(sortedJson).join()}]`;
  if (!isJsonObject(value) || isRawJSON(value)) return JSON.stringify(value);
  const keys = Object.keys(value).sort();
  return `{${keys.map((key) => `${JSON.stringify(key)}:${sortedJson(value[key])}`).join()}}`;
}
