import {
  brotliCompressSync,
  brotliDecompressSync,
  deflateSync,
  gunzipSync,
  gzipSync,
  inflateSync,
} from "node:zlib";
import { canonicalize } from "@oked-openshell/request";
import { expect, test } from "vitest";
import { A, B, effectOf, graphql, KNOWN, mutation, NO_TOKEN, rest } from "../../test/helpers.ts";
import { classify, pinMerges, toRawRequest } from "../index.ts";

const merge = (body?, headers?) => rest("PUT /pulls/42/merge", body, headers);
const pinsOf = (input, options: object = KNOWN) =>
  classify(input, options).effects.flatMap(({ pin }) => pin ?? []);

function pinned(input) {
  const body = pinMerges(
    canonicalize(toRawRequest(input)),
    pinsOf(input).map(({ commit }) => commit),
  );
  return body && Buffer.from(body);
}

test.each([
  [undefined, `{"sha":"${B}"}`],
  [
    '{"n":12345678901234567890,"f":1.0,"t":"\\u00e9"}',
    `{"n":12345678901234567890,"f":1.0,"t":"\\u00e9","sha":"${B}"}`,
  ],
  ['{"sha":null}', `{"sha":"${B}"}`],
  ['{"sha":" "}', `{"sha":"${B}"}`],
  ["merge_method=squash", `merge_method=squash&sha=${B}`],
])("REST body %s gains the head and nothing else", (body, expected) => {
  expect(String(pinned(merge(body)))).toBe(expected);
});

test.each([
  ["gzip", gzipSync, gunzipSync],
  ["deflate", deflateSync, inflateSync],
  ["br", brotliCompressSync, brotliDecompressSync],
])("a %s body stays so", (encoding, compress, decompress) => {
  const body = pinned(merge(compress("{}"), { "content-encoding": encoding }))!;
  expect(String(decompress(body))).toBe(`{"sha":"${B}"}`);
});

const field = (input, alias = "m") => `${alias}: mergePullRequest(input: ${input}) { x }`;

test.each([
  ["a variable", mutation("enqueuePullRequest", { pullRequestId: "PR" }), [B]],
  [
    "variables in a string",
    graphql(`mutation($i: I) { ${field("$i")} }`, '{"i":{"pullRequestId":"PR"}}'),
    [B],
  ],
  ["a default", graphql(`mutation($i: I = {pullRequestId: "PR"}) { ${field("$i")} }`), [B]],
  ["an inline null", graphql(`mutation { ${field('{pullRequestId: "PR", expectedHeadOid: null}')} }`), [B]],
  [
    "an unset variable",
    graphql(`mutation($o: O) { ${field('{pullRequestId: "PR", expectedHeadOid: $o}')} }`),
    [B],
  ],
  [
    "a fragment",
    graphql(
      `# 😀\nmutation { ...F ...F ${field('{pullRequestId: "PR2"}', "n")} } fragment F on Mutation { ${field('{pullRequestId: "PR"}')} }`,
    ),
    [B, A],
  ],
  [
    "a shared variable",
    graphql(`mutation($i: I) { ${field("$i")} ${field("$i", "n")} }`, { i: { pullRequestId: "PR" } }),
    [B, B],
  ],
  [
    "a named operation",
    graphql(`query Q { x } mutation M { ${field('{pullRequestId: "PR"}')} }`, {}, { operationName: "M" }),
    [B],
  ],
  [
    "a batch",
    {
      ...graphql(""),
      body: [
        { query: "{ mergePullRequest }" },
        ...["PR", "PR2"].map((id) => mutation("mergePullRequest", { pullRequestId: id }).body),
      ],
    },
    [B, A],
  ],
])("a mutation whose input is in %s is pinned", (_name, input, commits) => {
  expect(pinsOf(input)).toEqual(commits.map((commit) => ({ commit, sentByAgent: false })));
  expect(pinsOf({ ...input, body: pinned(input) }, NO_TOKEN)).toEqual(
    commits.map((commit) => ({ commit, sentByAgent: true })),
  );
});

test("the agent's own pin stays, and is the one shown", () => {
  expect(pinsOf(merge({ sha: A }))).toEqual([{ commit: A, sentByAgent: true }]);
  expect(pinned(merge({ sha: A }))).toBeUndefined();
});

test.each([
  merge(`{"sha":"${A}","sha":"${B}"}`),
  merge("[]"),
  merge("{"),
  merge("sha=&a=1"),
  merge({ commit_message: "x".repeat(4 * 1024 * 1024 - 30) }),
  rest(`PUT /pulls/42/merge?sha=${A}`, {}),
  graphql(
    `mutation($o: O) { ${["PR", "PR2"].map((id) => field(`{pullRequestId: "${id}", expectedHeadOid: $o}`, id)).join(" ")} }`,
  ),
  graphql(`mutation($o: O) { ${field('{pullRequestId: "PR", expectedHeadOid: $o, commitBody: $o}')} }`),
])("no pin is promised where none can be added: %#", (input) => {
  const { pin, notes } = effectOf(input, KNOWN);
  expect(pin).toEqual({ commit: null, sentByAgent: false });
  expect(notes.join()).toContain("cannot be held to a commit");
  const commits = pinsOf(input).map((_pin, index) => [B, A][index]!);
  expect(() => pinMerges(canonicalize(toRawRequest(input)), commits)).toThrow();
});

test("the card is told of an unknown head, a stack and a later merge", () => {
  expect(effectOf(merge(), NO_TOKEN).notes.join()).toContain("head commit is unknown");
  expect(effectOf(rest("PUT /pulls/42/merge-async")).notes.join()).toContain("stack");
  expect(effectOf(mutation("enablePullRequestAutoMerge", {})).notes.join()).toContain("later commits");
});
