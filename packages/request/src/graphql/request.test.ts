import { expect, test } from "vitest";
import { read } from "../../test/read.ts";
import type { CanonicalRequest } from "../index.ts";

const URL = "api.github.com/graphql";
const post = (body: unknown, query = "") => read("POST", `${URL}?${query}`, JSON.stringify(body));
const ask = (query: string, rest = {}) => post({ query, ...rest });

function fields({ content }: CanonicalRequest) {
  if (content.type !== "graphql") throw new Error(JSON.stringify(content));
  return content.operations.flatMap(({ type, fields }) => fields.map(({ name }) => `${type} ${name}`));
}

test.each([
  ["an alias", ask("mutation addComment { addComment: merge }")],
  [
    "fragments",
    ask(
      "mutation { ...A ...A } fragment A on Mutation { ... on Mutation { ...B } } fragment B on Mutation { merge }",
    ),
  ],
  ["@skip", ask("mutation { merge @skip(if: true) }")],
  ["a lone CR", ask("# query\rmutation { merge }")],
  [
    "a harmless first operation",
    ask('query A { a(q: """\\"""""") } mutation B { merge }', { operationName: "B" }),
  ],
  ["an empty operationName", ask("mutation { merge }", { operationName: "" })],
])("finds a mutation behind %s", (_name, request) => {
  expect(fields(request)).toEqual(["mutation merge"]);
  expect(request.ambiguities).toEqual([]);
});

test.each([{ id: "X", off: null }, '{"id":"X","off":null}'])("fills in variables sent as %o", (variables) => {
  const query = `mutation($id: ID, $force: Boolean = true, $off: Boolean = true, $none: ID) {
    m(input: { id: $id, force: $force, off: $off, none: $none, list: [$none, 1, 2.5], e: SQUASH, c: $constructor })
  }`;
  const input = { id: "X", force: true, off: null, list: [null, 1, 2.5], e: "SQUASH" };
  const { content } = ask(query, { variables });
  expect(content.type === "graphql" && content.operations[0]?.fields).toEqual([
    { name: "m", args: { input } },
  ]);
});

test("a remembered document takes each request's own variables", () => {
  const argsFor = (a: number) => ask("mutation($a: Int) { m(a: $a) }", { variables: { a } }).content;
  for (const a of [1, 2]) expect(argsFor(a)).toMatchObject({ operations: [{ fields: [{ args: { a } }] }] });
});

test("reads every member of a batch", () => {
  expect(fields(post([{ query: "{ a }" }, { query: "mutation { b c }" }]))).toEqual([
    "query a",
    "mutation b",
    "mutation c",
  ]);
});

test("a query in the URL of a GET is a plain read", () => {
  const request = read("GET", `${URL}?query={a}`);
  expect([fields(request), request.ambiguities]).toEqual([["query a"], []]);
});

test.each([
  ["no operationName", ask("query A { a } mutation B { merge }")],
  ["an operationName that names nothing", ask("mutation B { merge }", { operationName: "A" })],
  ["two operations of one name", ask("query A { a } mutation A { merge }", { operationName: "A" })],
  [
    "a second way to choose",
    ask("query A { a } mutation B { merge }", { operationName: "A", operation_name: "B" }),
  ],
  ["two fragments of one name", ask("mutation { ...F } fragment F on M { a } fragment F on M { merge }")],
  ["a fragment cycle", ask("mutation { ...F } fragment F on M { merge ...F }")],
  ["a repeated argument", ask("mutation { merge(a: 1, a: 2) }")],
  ["a repeated object field", ask("mutation { merge(a: { b: 1, b: $unsent }) }")],
  ["a repeated variable", ask("mutation($a: Int = 1, $a: Int = 2) { merge(a: $a) }")],
  ["a repeat inside a string of variables", ask("mutation { merge }", { variables: '{"a":1,"a":2}' })],
  ["variables in the URL", post({ query: "mutation { merge }" }, "variables[a]=1")],
  ["a mutation in the URL beside a body", post({ query: "{ a }" }, "query=mutation{merge}")],
  ["a mutation in the URL of a GET", read("GET", `${URL}?query=mutation{merge}`)],
])("%s is ambiguous, and hides nothing", (_name, request) => {
  expect(fields(request)).toContain("mutation merge");
  expect(request.ambiguities).not.toEqual([]);
});

test("a fragment bomb is followed once", () => {
  const levels = Array.from({ length: 50 }, (_, n) => `fragment F${n} on M { ...F${n + 1} ...F${n + 1} }`);
  expect(fields(ask(`mutation { ...F0 } ${levels.join(" ")} fragment F50 on M { merge }`))).toEqual([
    "mutation merge",
  ]);
});

test.each([
  ["a syntax error", ask("mutation {")],
  ["a schema", ask("{ a } type T { a: Int }")],
  ["no query", post({ variables: {} })],
  ["an empty batch", post([])],
  ["deep selections", ask("{a".repeat(100) + "}".repeat(100))],
  ["very deep selections", ask("{a".repeat(10_000) + "}".repeat(10_000))],
  ["deep arguments", ask(`{ a(b: ${"[".repeat(100)}${"]".repeat(100)}) }`)],
  ["thousands of root fields", ask(`mutation { ${"a ".repeat(3000)} }`)],
  [
    "a large variable used again and again",
    ask(`mutation { ${"a(b: $v) ".repeat(500)} }`, { variables: { v: "x".repeat(1e5) } }),
  ],
  [
    "a batch that is too long in all",
    post(Array.from({ length: 100 }, () => ({ query: `{ a { ${"b ".repeat(1000)} } }` }))),
  ],
])("%s is unreadable", (_name, request) => {
  expect(request.content.type).toBe("unreadable");
});
