import { isJsonArray, isJsonObject } from "../json.ts";
import {
  MAX_BODY_BYTES,
  MAX_GRAPHQL_EXPANSION,
  MAX_GRAPHQL_LENGTH,
  MAX_GRAPHQL_SELECTIONS,
  MAX_GRAPHQL_TOKENS,
  MAX_JSON_VALUES,
} from "../limits.ts";
import { pastLimit } from "../reading.ts";
import type { Json } from "../types.ts";

const LIMITS = {
  length: [MAX_GRAPHQL_LENGTH, "characters of GraphQL"],
  tokens: [MAX_GRAPHQL_TOKENS, "GraphQL tokens"],
  selections: [MAX_GRAPHQL_SELECTIONS, "GraphQL root fields"],
  expansion: [MAX_GRAPHQL_EXPANSION, "characters of GraphQL arguments"],
} as const;

/** A value weighs as many characters as make the limit on values equal that on bytes. */
const VALUE_WEIGHT = Math.floor(MAX_BODY_BYTES / MAX_JSON_VALUES);

/** Charges work to one request, and throws once the request has had its share. */
export type Spend = (what: keyof typeof LIMITS, amount: number) => void;

export function createBudget(): Spend {
  const spent = { length: 0, tokens: 0, selections: 0, expansion: 0 };
  return (what, amount) => {
    const [limit, unit] = LIMITS[what];
    spent[what] += amount;
    if (spent[what] > limit) throw pastLimit(limit, unit);
  };
}

/** What it costs later code to walk a value once. */
export function weigh(value: Json | undefined): number {
  let weight = VALUE_WEIGHT;
  if (typeof value === "string") weight += value.length;
  else if (isJsonArray(value)) for (const item of value) weight += weigh(item);
  else if (isJsonObject(value))
    for (const key of Object.keys(value)) weight += key.length + weigh(value[key]);
  return weight;
}
