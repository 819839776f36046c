import type { DocumentNode, FieldNode, OperationDefinitionNode, SelectionSetNode, ValueNode } from "graphql";
import { parse } from "graphql/language/parser";
import { isVerbatimObject, parseVerbatim, textOf, type Verbatim } from "./json-edit.ts";

export const PIN_INPUT = "expectedHeadOid";

/**
 * Adds pins to a GraphQL request or batch. `commits` has one place for each root field that would run,
 * in order. Nothing here is trusted to be right: the caller reads the result again.
 */
export function pinGraphql(text: string, commits: readonly (string | undefined)[]): string {
  const body = parseVerbatim(text);
  const queue = commits.values();
  for (const request of [body].flat().filter(isVerbatimObject)) pinRequest(request, queue);
  return JSON.stringify(body);
}

function pinRequest(request: Verbatim, commits: Iterator<string | undefined, undefined>): void {
  const source = textOf(request["query"]) ?? "";
  const document = parse(source);
  const name = textOf(request["operationName"]);
  const operation = document.definitions
    .filter((node) => node.kind === "OperationDefinition")
    .find((node) => !name || node.name?.value === name);
  if (!operation) return;

  // GitHub also takes the variables as a string of JSON.
  const asString = textOf(request["variables"]);
  const sent = asString === undefined ? request["variables"] : parseVerbatim(asString.trim() || "null");
  const variables = isVerbatimObject(sent) ? sent : {};
  const edits = new Map<number, { readonly end: number; readonly text: string }>();
  let hasNewVariables = false;

  function pinInput(input: ValueNode | undefined, commit: string): void {
    if (input?.kind === "Variable") {
      const value = variables[input.name.value];
      if (!isVerbatimObject(value)) return pinInput(defaultOf(operation, input.name.value), commit);
      value[PIN_INPUT] = commit;
      hasNewVariables = true;
    } else if (input?.kind === "ObjectValue" && input.loc) {
      const blank = input.fields.find((field) => field.name.value === PIN_INPUT)?.value;
      if (blank?.kind === "Variable") {
        variables[blank.name.value] = commit;
        hasNewVariables = true;
      } else if (blank?.loc) edits.set(blank.loc.start, { end: blank.loc.end, text: `"${commit}"` });
      else edits.set(input.loc.start, { end: input.loc.start + 1, text: `{${PIN_INPUT}: "${commit}", ` });
    }
  }

  for (const field of rootFields(document, operation.selectionSet, new Set())) {
    const commit = commits.next().value;
    if (commit) pinInput(field.arguments?.find((argument) => argument.name.value === "input")?.value, commit);
  }
  if (hasNewVariables) request["variables"] = asString === undefined ? variables : JSON.stringify(variables);
  if (edits.size === 0) return;
  request["query"] = [...edits]
    .sort(([a], [b]) => b - a)
    .reduce((edited, [start, { end, text }]) => edited.slice(0, start) + text + edited.slice(end), source);
}

function defaultOf(operation: OperationDefinitionNode | undefined, name: string): ValueNode | undefined {
  return operation?.variableDefinitions?.find(({ variable }) => variable.name.value === name)?.defaultValue;
}

/** In the order in which a server runs them, with each fragment followed once. */
function rootFields(
  document: DocumentNode,
  { selections }: SelectionSetNode,
  followed: Set<string>,
): FieldNode[] {
  return selections.flatMap((selection) => {
    if (selection.kind === "Field") return selection;
    if (selection.kind === "InlineFragment") return rootFields(document, selection.selectionSet, followed);
    const name = selection.name.value;
    if (followed.has(name)) return [];
    followed.add(name);
    const fragment = document.definitions
      .filter((node) => node.kind === "FragmentDefinition")
      .find((node) => node.name.value === name);
    return fragment ? rootFields(document, fragment.selectionSet, followed) : [];
  });
}
