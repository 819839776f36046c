import type {
  ArgumentNode,
  ObjectFieldNode,
  OperationDefinitionNode,
  SelectionSetNode,
  ValueNode,
} from "graphql";
import { exactNumber } from "../json.ts";
import { MAX_DEPTH } from "../limits.ts";
import { pastLimit, type Reading } from "../reading.ts";
import type { GraphqlField, GraphqlOperation, Json, JsonObject } from "../types.ts";
import { type Spend, weigh } from "./budget.ts";
import type { GraphqlDocument } from "./document.ts";

export interface OperationContext {
  readonly document: GraphqlDocument;
  readonly variables: JsonObject;
  readonly reading: Reading;
  readonly spend: Spend;
}

const REPEATED_NAME = "The GraphQL document gives one name two meanings, and a server may take either.";
const BAD_FRAGMENT = "The GraphQL document has a fragment that is missing or contains itself.";

/** Directives and type conditions are ignored: a field counts even if the server might skip it. */
export function resolveOperation(node: OperationDefinitionNode, given: OperationContext): GraphqlOperation {
  const context = { ...given, variables: withDefaults(node, given) };
  return {
    type: node.operation,
    fields: rootFields(node.selectionSet, context),
    variables: context.variables,
  };
}

function withDefaults(
  { variableDefinitions = [] }: OperationDefinitionNode,
  context: OperationContext,
): JsonObject {
  const defaults = variableDefinitions.map(
    ({ variable, defaultValue }) =>
      [variable.name.value, defaultValue && toJson(defaultValue, context, 1)] as const,
  );
  const values = toObject(defaults, context);
  if (Object.keys(values).length === 0) return context.variables;
  context.spend("expansion", weigh(null) * Object.keys(context.variables).length);
  return { ...values, ...context.variables };
}

function rootFields(root: SelectionSetNode, context: OperationContext): GraphqlField[] {
  const { document, reading, spend } = context;
  const fields: GraphqlField[] = [];
  const spreads = new Map<string, "open" | "done">();

  function follow(name: string): void {
    const fragments = document.fragments.get(name) ?? [];
    if (fragments.length === 0 || spreads.get(name) === "open") reading.ambiguities.add(BAD_FRAGMENT);
    if (fragments.length > 1) reading.ambiguities.add(REPEATED_NAME);
    if (spreads.has(name)) return;
    spreads.set(name, "open");
    for (const { selectionSet } of fragments) collect(selectionSet);
    spreads.set(name, "done");
  }

  function collect({ selections }: SelectionSetNode): void {
    spend("selections", selections.length || 1);
    for (const selection of selections) {
      if (selection.kind === "FragmentSpread") follow(selection.name.value);
      else if (selection.kind === "InlineFragment") collect(selection.selectionSet);
      else
        fields.push({ name: selection.name.value, args: namedValues(selection.arguments ?? [], context, 1) });
    }
  }

  collect(root);
  return fields;
}

function namedValues(
  nodes: readonly (ArgumentNode | ObjectFieldNode)[],
  context: OperationContext,
  depth: number,
): JsonObject {
  return toObject(
    nodes.map(({ name, value }) => [name.value, toJson(value, context, depth)]),
    context,
  );
}

/** Undefined is a variable that was not sent, which a server treats as an argument left out. */
function toJson(node: ValueNode, context: OperationContext, depth: number): Json | undefined {
  if (depth > MAX_DEPTH) throw pastLimit(MAX_DEPTH, "levels of nesting");
  if (node.kind === "Variable") return variableValue(node.name.value, context);
  context.spend("expansion", weigh("value" in node ? node.value : null));
  switch (node.kind) {
    case "ObjectValue":
      return namedValues(node.fields, context, depth + 1);
    case "ListValue":
      return node.values.map((item) => toJson(item, context, depth + 1) ?? null);
    case "IntValue":
    case "FloatValue":
      return exactNumber(node.value);
    case "NullValue":
      return null;
    default:
      return node.value;
  }
}

function variableValue(name: string, { variables, spend }: OperationContext): Json | undefined {
  const value = Object.hasOwn(variables, name) ? variables[name] : undefined;
  spend("expansion", weigh(value));
  return value;
}

function toObject(
  entries: readonly (readonly [string, Json | undefined])[],
  { reading }: OperationContext,
): JsonObject {
  if (entries.length > 1 && new Map(entries).size < entries.length) reading.ambiguities.add(REPEATED_NAME);
  return Object.fromEntries(entries.filter((entry): entry is [string, Json] => entry[1] !== undefined));
}
