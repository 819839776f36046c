import { schema as published } from "@octokit/graphql-schema";
import {
  type DocumentNode,
  GraphQLError,
  type IntrospectionQuery,
  buildClientSchema,
  execute,
  getOperationAST,
  parse,
  validate,
} from "graphql";
import { GithubError } from "./errors.ts";
import { createRoot } from "./graphql-root.ts";
import type { Access } from "./rest.ts";
import type { Json } from "./shapes.ts";
import type { Site } from "./site.ts";

export interface GraphqlRequest {
  readonly query: string;
  readonly variables?: Json;
  readonly operationName?: string;
}

// GitHub's schema breaks rules that graphql-js has added since.
const schema = buildClientSchema(published.json as IntrospectionQuery, { assumeValid: true });
const ERROR_TYPES: Readonly<Record<number, string>> = { 403: "FORBIDDEN", 404: "NOT_FOUND" };
const checked = new Map<string, { document: DocumentNode; errors: readonly GraphQLError[] }>();

function errorJson(error: GraphQLError): Json {
  const cause = error.originalError;
  const type = cause instanceof GithubError ? (ERROR_TYPES[cause.status] ?? "UNPROCESSABLE") : undefined;
  return { type, ...error.toJSON() };
}

function check(query: string): { document: DocumentNode; errors: readonly GraphQLError[] } {
  const document = parse(query);
  // Unlike graphql-js, GitHub lets `state` mean two enums in one selection, and gh counts on that.
  const errors = validate(schema, document).filter(({ message }) => !message.includes("conflicting types"));
  checked.set(query, { document, errors });
  return { document, errors };
}

/** Runs a request on GitHub's published schema. */
export async function answerGraphql(
  site: Site,
  { query, variables, operationName }: GraphqlRequest,
  access: Access,
): Promise<{ json: Json; isMutation: boolean }> {
  try {
    const { document, errors } = checked.get(query) ?? check(query);
    if (errors.length > 0) return { json: { errors }, isMutation: false };
    const args = { schema, document, operationName, variableValues: variables };
    const result = await execute({ ...args, rootValue: createRoot(site), contextValue: access });
    const isMutation = getOperationAST(document, operationName)?.operation === "mutation";
    return { json: { data: result.data, errors: result.errors?.map(errorJson) }, isMutation };
  } catch (error) {
    if (error instanceof GraphQLError) return { json: { errors: [error] }, isMutation: false };
    throw error;
  }
}
