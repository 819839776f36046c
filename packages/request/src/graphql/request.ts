import type { OperationDefinitionNode } from "graphql";
import { batchOf, isJsonObject, parseJson } from "../json.ts";
import { type Reading, Unreadable } from "../reading.ts";
import type { GraphqlOperation, Json, JsonObject } from "../types.ts";
import { createBudget, type Spend } from "./budget.ts";
import { parseDocument } from "./document.ts";
import { resolveOperation } from "./operation.ts";

export const GRAPHQL_KEYS: ReadonlySet<string> = new Set(["query", "variables", "operationName"]);

/** The operations that a GraphQL request, or a batch of them, would run. No schema is checked. */
export function readOperations(body: Json, reading: Reading): GraphqlOperation[] {
  const spend = createBudget();
  return batchOf(body).flatMap((request) => operationsOf(request, reading, spend));
}

function operationsOf(request: Json, reading: Reading, spend: Spend): GraphqlOperation[] {
  if (!isJsonObject(request) || typeof request["query"] !== "string") {
    throw new Unreadable("The request has no GraphQL query.");
  }
  spend("length", request["query"].length);
  const document = parseDocument(request["query"]);
  spend("tokens", document.tokens);
  if (namesStoredQuery(request)) reading.ambiguities.add("The request also names a stored GraphQL query.");
  const context = { document, variables: variablesOf(request["variables"], reading), reading, spend };
  return choose(document.operations, request, reading).map((node) => resolveOperation(node, context));
}

function namesStoredQuery(request: JsonObject): boolean {
  const extensions = request["extensions"];
  return "documentId" in request || (isJsonObject(extensions) && "persistedQuery" in extensions);
}

/** GitHub also takes the variables as a string of JSON. */
function variablesOf(sent: Json | undefined, reading: Reading): JsonObject {
  const variables = typeof sent === "string" ? parseJson(sent.trim() || "null", reading).value : sent;
  if (isJsonObject(variables)) return variables;
  if (variables !== undefined && variables !== null)
    reading.ambiguities.add("The GraphQL variables are not an object.");
  return {};
}

/** When the choice is not plain, every operation counts. */
function choose(
  operations: readonly OperationDefinitionNode[],
  request: JsonObject,
  reading: Reading,
): readonly OperationDefinitionNode[] {
  const name = request["operationName"] ?? "";
  const named = name === "" ? operations : operations.filter((node) => node.name?.value === name);
  // A key that we do not know, such as `operation_name`, could make another choice.
  const mayBeOverruled = operations.length > 1 && Object.keys(request).some((key) => !GRAPHQL_KEYS.has(key));
  if (named.length === 1 && !mayBeOverruled) return named;
  reading.ambiguities.add("It is not clear which GraphQL operation would run.");
  return operations;
}
