import { parseBody } from "./body.ts";
import { baseName, decodeFields, repeatsName } from "./form.ts";
import { GRAPHQL_KEYS, readOperations } from "./graphql/request.ts";
import { isJsonArray } from "./json.ts";
import { type Parameter, type ParsedBody, type Reading, Unreadable } from "./reading.ts";
import { hasDotSegment, isGithub } from "./route.ts";
import type { Content, Header, Json, JsonObject, RawRequest, Route } from "./types.ts";

export interface Interpretation extends Pick<ParsedBody, "content" | "stableDigest"> {
  readonly ambiguities: readonly string[];
  readonly methodOverrides: readonly string[];
}

/** CGI-style servers read `_` in a header's name as `-`. */
const METHOD_OVERRIDE = /^x[-_](?:http[-_]method(?:[-_]override)?|method[-_]override)$/;
const PATH_OVERRIDE = /^x[-_](?:original|rewrite)[-_]ur[il]$/;

/** Only these exact spellings: a server may do anything with `get`. */
export function isReadMethod(method: string): boolean {
  return method === "GET" || method === "HEAD" || method === "OPTIONS";
}

export function overridesRequestLine({ name }: Header): boolean {
  return name.startsWith("x") && (METHOD_OVERRIDE.test(name) || PATH_OVERRIDE.test(name));
}

/** Parses the body, and finds where the head, the query and the body disagree. */
export function interpret(request: RawRequest, route: Route, params: JsonObject): Interpretation {
  const reading: Reading = { ambiguities: new Set(), jsonValues: 0 };
  const query = queryParameters(request.query, params);
  const body = readOrExplain(() => parseBody(request, route, reading));
  const { content } =
    route.protocol === "github-graphql"
      ? readOrExplain(() => ({ content: asGraphql(body.content, query, params, reading) }))
      : body;

  const parameters = body.parameters ?? [];
  const methodOverrides = findOverrides(request.headers, [...query, ...parameters]);
  const isGithubWrite = isGithub(route) && !isReadMethod(request.method);
  const { ambiguities } = reading;
  if (methodOverrides.length > 0)
    ambiguities.add("The request asks the server to treat it as another method.");
  if (request.headers.some(({ name }) => PATH_OVERRIDE.test(name))) {
    ambiguities.add("A header asks the server to use another path.");
  }
  if (competes(query, parameters))
    ambiguities.add("The query and the body give different values for one name.");
  if (isGithubWrite && repeatsName(params)) ambiguities.add("A query parameter appears twice.");
  if (isGithubWrite && hasDotSegment(request.path)) ambiguities.add("The path has a . or .. segment.");
  if (content.type !== "empty" && new Set(contentTypes(request.headers)).size > 1) {
    ambiguities.add("The request has two different Content-Type headers.");
  }
  return { content, stableDigest: body.stableDigest, ambiguities: [...ambiguities], methodOverrides };
}

function readOrExplain(read: () => ParsedBody): ParsedBody {
  try {
    return read();
  } catch (error) {
    // Anything else, such as a full stack, must end in a question to a person too.
    const reason = error instanceof Unreadable ? error.message : "The body could not be read.";
    return { content: { type: "unreadable", reason } };
  }
}

/** Older servers also split a query at `;`. */
function queryParameters(query: string, params: JsonObject): Parameter[] {
  const parameters = Object.entries(params);
  if (!query.includes(";")) return parameters;
  return [...parameters, ...Object.entries(decodeFields(query.replaceAll(";", "&")))];
}

/** What the URL asks for counts beside the body, as a server may run either. */
function asGraphql(
  body: Content,
  query: readonly Parameter[],
  params: JsonObject,
  reading: Reading,
): Content {
  const inUrl = query.filter(([name]) => GRAPHQL_KEYS.has(baseName(name)));
  const requests: Json[] = "value" in body ? [body.value] : [];
  if (body.type === "empty" && inUrl.length > 0) requests.push(params);
  else if (typeof params["query"] === "string" && "value" in body) requests.push(params);

  const operations = requests.flatMap((request) => readOperations(request, reading));
  const isPlainUrlQuery =
    body.type === "empty" &&
    query.length === Object.keys(params).length &&
    operations.every(({ type }) => type === "query");
  if (inUrl.length > 0 && !isPlainUrlQuery)
    reading.ambiguities.add("The URL holds part of the GraphQL request.");
  return requests.length > 0 ? { type: "graphql", operations } : body;
}

function findOverrides(headers: readonly Header[], parameters: readonly Parameter[]): string[] {
  const values: Json[] = headers.filter(({ name }) => METHOD_OVERRIDE.test(name)).map(({ value }) => value);
  for (const [name, value] of parameters) {
    if (name.includes("_method") && baseName(name) === "_method") values.push(value);
  }
  const methods = values
    .flatMap((value) => (isJsonArray(value) ? value : [value]))
    .flatMap((value) => (typeof value === "string" ? (value.slice(0, 64).match(/[a-z]+/gi) ?? []) : []));
  // Each override is classified in its turn, so a made-up method must not multiply the work.
  return [...new Set(methods.map(knownMethod))];
}

function knownMethod(method: string): string {
  return /^(?:get|head|options|post|put|patch|delete)$/i.test(method) ? method.toUpperCase() : "UNKNOWN";
}

function competes(query: readonly Parameter[], body: readonly Parameter[]): boolean {
  if (query.length === 0) return false;
  const inQuery = Map.groupBy(query, ([name]) => baseName(name));
  return body.some(([name, value]) =>
    inQuery.get(baseName(name))?.some(([, other]) => typeof value === "object" || String(value) !== other),
  );
}

function contentTypes(headers: readonly Header[]): string[] {
  return headers.filter(({ name }) => name === "content-type").map(({ value }) => value);
}
