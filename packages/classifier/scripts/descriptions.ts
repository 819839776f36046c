import { readFileSync } from "node:fs";
import {
  buildClientSchema,
  getNamedType,
  getNullableType,
  type IntrospectionQuery,
  isInputObjectType,
} from "graphql";

type Paths = Record<string, Record<string, { operationId?: string; summary?: string }>>;

/** github.com comes first, so its names win. The others add what only an enterprise has. */
const REST_DESCRIPTIONS = ["api.github.com", "ghec", "ghes-3.19", "ghes-3.18", "ghes-3.17"];
/** Parameters that hold a ref or a file path, and so may hold slashes. */
const MULTI_SEGMENT = /\{(branch|ref|path|sha|commit_sha|subject_digest)\}/g;
/** Inputs whose ids never name a thing in a repository, and so are not worth a lookup. */
const OUTSIDE_REPOSITORIES =
  /enterprise|organization|owner|user|actor|team|project|column|card|^(?:item|view|workflow|source|target|list|tier|draftIssue|after|before)Id|sponsor|migration|invitation|ipAllow|issueType|field|^status|category|milestone/i;

function readInstalled(name: string, file: string): string {
  return readFileSync(new URL(file, import.meta.resolve(name)), "utf8");
}

/** Every write as [method, path, Octokit's name, summary]. */
export function readRestWrites(): string[][] {
  const writes = new Map<string, string[]>();
  for (const description of REST_DESCRIPTIONS) {
    const text = readInstalled("@octokit/openapi", `generated/${description}.json`);
    for (const [path, methods] of Object.entries((JSON.parse(text) as { paths: Paths }).paths)) {
      for (const [method, { operationId, summary = "" }] of Object.entries(methods)) {
        const key = `${path.replaceAll(/\{.*?\}/g, "{}")} ${method}`;
        // An Enterprise Server's management console is not under its API's root.
        if (!operationId || method === "get" || path.startsWith("/manage/") || writes.has(key)) continue;
        const name = operationId.replace("/", ".").replaceAll(/[-_](.)/g, (_, c: string) => c.toUpperCase());
        const template = path.replaceAll(MULTI_SEGMENT, "{$1+}").replaceAll("{template_", "{");
        writes.set(key, [method.toUpperCase(), template, name, summary.trim().replace(/\.$/, "")]);
      }
    }
  }
  return [...writes.keys()].sort().map((key) => writes.get(key) ?? []);
}

/** The root fields of queries, and each mutation as [name, inputs that name a thing in a repository, inputs]. */
export function readGraphqlFields(): { queries: string[]; mutations: string[][] } {
  const text = readInstalled("@octokit/graphql-schema", "schema.json");
  const schema = buildClientSchema(JSON.parse(text) as IntrospectionQuery, { assumeValid: true });
  const mutations = Object.values(schema.getMutationType()?.getFields() ?? {}).map(({ name, args }) => {
    const type = getNamedType(args[0]?.type);
    const fields = isInputObjectType(type) ? Object.values(type.getFields()) : [];
    const inputs = fields.filter((field) => field.name !== "clientMutationId");
    const ids = inputs.filter(
      (field) => String(getNullableType(field.type)) === "ID" && !OUTSIDE_REPOSITORIES.test(field.name),
    );
    return [name, ...[ids, inputs].map((list) => list.map((field) => field.name).join(" "))];
  });
  return { queries: Object.keys(schema.getQueryType()?.getFields() ?? {}), mutations };
}
