import type { GraphqlField, GraphqlOperation, Json, JsonObject } from "@oked-openshell/request";
import { type MutationEntry, mutationEntries } from "../catalog/catalog.ts";
import type { Context } from "../context.ts";
import { createEffect, createRead } from "../effect.ts";
import { guessFromName } from "../guess.ts";
import { httpEffect, isRead, opaqueEffect } from "../http.ts";
import { Risk } from "../risk.ts";
import type { Effect, Scope } from "../types.ts";
import { asObject, inWords } from "../values.ts";
import { restName, writesOf } from "./mutation.ts";
import { writeEffect } from "./write.ts";

/** Thousands of variables with one value would otherwise be copied for each root field. */
const MAX_NAMES_PER_VALUE = 32;

export function graphqlEffects(context: Context, method: string, site: string): Effect[] {
  const { content } = context.request;
  if (content.type !== "graphql") {
    const isIntrospection = isRead(context, method) && content.type === "empty";
    return [
      isIntrospection ? createRead("github.read", "Read the GraphQL schema") : opaqueEffect(context, method),
    ];
  }
  const effects = content.operations.flatMap((operation) => operationEffects(context, site, operation));
  const isUsualMethod = method.toUpperCase() === "POST" || isRead(context, method);
  return isUsualMethod && effects.length > 0 ? effects : [httpEffect(context, method), ...effects];
}

function operationEffects(context: Context, site: string, operation: GraphqlOperation): Effect[] {
  const { type, fields, variables } = operation;
  const names = fields.map(({ name }) => name);
  const about = { operation_type: type, root_fields: names.join(", ") };
  const writes = fields.filter(({ name }) => name !== "__typename");
  if (type !== "mutation" || writes.length === 0) {
    const read = {
      aliases: names.map(aliasOf),
      fields: { ...variables, ...about },
      scope: queryScope(fields),
    };
    return [createRead("github.read", `Query ${about.root_fields}`, read)];
  }
  const byValue = Map.groupBy(Object.entries(variables), ([, value]) => value);
  return writes.flatMap((field) => {
    const entry = mutationEntries().get(field.name);
    const input = asObject(field.args["input"]);
    const sent = { ...variablesUsed(byValue, field, entry), ...field.args, ...about };
    if (!entry) return unknownMutation(field, sent);
    return writesOf(context, site, entry, input).map((write) => {
      // Each of several ref updates is an effect of its own, which a rule must not judge by the others.
      const own = field.name === "updateRefs" ? about : sent;
      const { nodeId } = write.target;
      const shown = nodeId === undefined ? write.args : { node_id: nodeId, ...write.args };
      const repeatedFields = Object.keys(own).filter((name) => !Object.hasOwn(shown, name));
      return writeEffect(write, { fields: { ...own, ...shown }, repeatedFields });
    });
  });
}

function aliasOf(rootField: string): string {
  return `github.graphql.${rootField}`;
}

/** The repository that a query names at its root. A query can reach any other from there. */
function queryScope(fields: readonly GraphqlField[]): Scope {
  const named = fields.filter(({ name }) => name === "repository");
  const repos = new Set(named.map(({ args }) => `${inWords(args["owner"])}/${inWords(args["name"])}`));
  const [repo] = repos;
  if (repos.size > 1) return { repo: null };
  return repo === undefined ? {} : { repo };
}

/**
 * The variables that fill this field's arguments. The agent names them, so one that is unused, or is
 * named like an input that has another value, could otherwise satisfy a rule.
 */
function variablesUsed(
  byValue: ReadonlyMap<Json, readonly (readonly [string, Json])[]>,
  { args }: GraphqlField,
  entry: MutationEntry | undefined,
): JsonObject {
  const input = asObject(args["input"]);
  const taken = new Set(entry?.inputs.flatMap((name) => [name, restName(entry, name)]));
  const used = [...valuesIn(args)].flatMap(
    (value) => byValue.get(value)?.slice(0, MAX_NAMES_PER_VALUE) ?? [],
  );
  return Object.fromEntries(
    used.filter(([name, value]) => !name.includes(".") && (!taken.has(name) || input[name] === value)),
  );
}

function valuesIn(value: Json, found = new Set<Json>()): Set<Json> {
  if (found.has(value)) return found;
  found.add(value);
  if (typeof value === "object" && value !== null)
    for (const inner of Object.values(value)) valuesIn(inner, found);
  return found;
}

function unknownMutation({ name }: GraphqlField, fields: JsonObject): Effect {
  const { kind, tier } = guessFromName(name);
  const risk = new Risk(tier);
  risk.note("This mutation is not in the catalog, so its tier is a guess from its name.");
  const summary = `Run GraphQL mutation ${name}`;
  return createEffect(
    { operation: aliasOf(name), kind, summary, source: "oked", fields, scope: { repo: null } },
    risk,
  );
}
