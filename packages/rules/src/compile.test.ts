import { createClassifier, type Facts, type RequestInput, toRawRequest } from "@oked-openshell/classifier";
import { canonicalize } from "@oked-openshell/request";
import { describe, expect, test } from "vitest";
import { compileRules, ruleSchema } from "./index.ts";

const classify = createClassifier({ defaultBranch: "main" });
const API = "https://api.github.com";
const REPO = `${API}/repos/acme/web`;
const SHA = "a".repeat(40);

function apply(
  rules: object[],
  input: RequestInput,
  { facts, unseen }: { facts?: Facts; unseen?: true } = {},
) {
  const request = canonicalize({ ...toRawRequest(input), ...(unseen && { body: "unseen" as const }) });
  const parsed = rules.map((rule, index) => ruleSchema.parse({ name: `r${index}`, ...rule }));
  return compileRules(parsed).apply(request, classify(request, facts));
}

const pay = (body: RequestInput["body"] = {}, query = ""): RequestInput => ({
  method: "POST",
  url: `https://api.pay.example/v1/charges${query}`,
  headers: { "content-type": "application/json" },
  body,
});
const when = (field: string, op: string, value: unknown) => ({ when: [{ field, op, value }] });
const raises = (matcher: object, input: RequestInput) =>
  apply([{ ...matcher, tier: "high_stakes" }], input).rule !== null;
const lowers = (matcher: object, input: RequestInput) =>
  apply([{ ...matcher, tier: "safe" }], input).tier === "safe";

test.each<[object, RequestInput, boolean, boolean]>([
  [{ host: ["x", "*.PAY.example."] }, pay(), true, true],
  [{ host: "pay.example" }, pay(), false, false],
  [{ method: ["put", "post"], operation: "HTTP.*", kind: "write", path: "charge" }, pay(), true, true],
  [{ method: "POST", path: "^/charges" }, pay(), false, false],
  [{ path: "CHARGES" }, pay(), false, false],
  [when("amount", "gt", 100), pay({ amount: "500" }), true, true],
  [when("amount", "lt", 100), pay({ amount: "" }), false, false],
  [when("amount", "lt", 100), pay({ amount: [] }), false, false],
  [when("amount", "lt", 100), pay({ amount: null }), false, false],
  [when("live", "eq", true), pay({ live: "true" }), true, true],
  [when("to", "in", ["sam", 7]), pay({ to: "Sam" }), false, false],
  [when("api_key", "regex", "end$"), pay({ api_key: `${"x".repeat(5000)}end` }), true, true],
  [when("?dry", "eq", 1), pay({}, "?dry=1"), true, true],
  [when("?dry", "eq", 1), pay({ "?dry": 1 }), false, false],
  [when("constructor.name", "eq", "Object"), pay(), false, false],
  [when("a.b", "eq", 1), pay({ a: { b: 1 } }), true, true],
  [when("a.b", "eq", 1), pay({ "a.b": 1 }), true, true],
  [when("a.b", "eq", 1), pay({ "a.b": 1, a: { b: 2 } }), true, false],
  [when("a.1.b", "eq", 2), pay({ a: [{ b: 1 }, { b: 2 }] }), true, true],
  [when("a.b", "eq", 1), pay({ a: [{ b: 1 }, { b: 1 }] }), true, true],
  [when("a.b", "eq", 1), pay({ a: [{ b: 1 }, {}] }), true, false],
  [when("tags", "eq", "bug, ui"), pay({ tags: ["bug", "ui"] }), true, true],
  [when("tags", "in", ["bug", "ui"]), pay({ tags: ["ui", "bug"] }), true, true],
  [when("tags", "regex", "^docs/"), pay({ tags: ["docs/a", "src/b"] }), true, false],
])("%j on request %#", (matcher, input, raised, lowered) => {
  expect([raises(matcher, input), lowers(matcher, input)]).toEqual([raised, lowered]);
});

test("of several rules the highest wins, even below the catalog's tier", () => {
  const rules = [
    { method: "POST", tier: "safe" },
    { host: "*", tier: "warning" },
    { host: "*", tier: "safe" },
  ];
  expect(apply(rules, pay())).toMatchObject({ tier: "warning", rule: "r1", source: "rule" });
});

test("a rule can raise a read", () => {
  const read = { method: "GET", url: `${REPO}/actions/secrets` };
  expect(apply([], read)).toMatchObject({ tier: "safe", rule: null, source: "fast_path" });
  expect(apply([{ path: "/secrets$", tier: "review" }], read).tier).toBe("review");
});

test("no rule lowers a request that could be read two ways", () => {
  expect(apply([{ host: "*", tier: "safe" }], pay('{"a":1,"a":2}')).effects).toMatchObject([
    { tier: "review", bestCase: "review" },
  ]);
});

test("a field of an unseen body raises and never lowers, but the head alone may lower", () => {
  const tierOf = (...rules: object[]) => apply(rules, pay(), { unseen: true }).tier;
  expect(tierOf({ ...when("amount", "lt", 5), tier: "safe" })).toBe("review");
  expect(tierOf({ host: "*", tier: "safe" })).toBe("safe");
  expect(tierOf({ host: "*", tier: "safe" }, { ...when("amount", "gt", 5), tier: "review" })).toBe("review");
});

describe("on GitHub", () => {
  const merge = (url = `${REPO}/pulls/42/merge`) => ({ method: "PUT", url, body: {} });
  const mutation = (fields: string) => ({
    method: "POST",
    url: `${API}/graphql`,
    body: { query: `mutation { ${fields} }` },
  });
  const MERGE = 'mergePullRequest(input: { pullRequestId: "PR_1" }) { clientMutationId }';
  const pull = {
    repo: "acme/web",
    number: 42,
    title: "T",
    base: "dev",
    head: "x",
    headRepo: "acme/web",
    headCommit: SHA,
  };
  const facts = { get: ({ type }) => ({ pull, node: { type: "pull", ...pull } })[type as string] } as Facts;

  test.each([merge(), mutation(MERGE)])("base is looked up for $url", (input) => {
    const rules = [{ operation: "github.pulls.merge", ...when("base", "eq", "dev"), tier: "warning" }];
    expect(apply(rules, input).effects).toMatchObject([
      { tier: "high_stakes", bestCase: "warning", rule: null },
    ]);
    expect(apply(rules, input, { facts }).effects).toMatchObject([{ tier: "warning", worstCase: "warning" }]);
  });

  test("an unknown repository matches a raising rule until it is looked up", () => {
    const comment = mutation('addComment(input: { subjectId: "PR_1", body: "hi" }) { clientMutationId }');
    const rules = [{ ...when("repo", "eq", "Acme/Vault"), tier: "review" }];
    const before = apply(rules, comment);
    expect(before.effects).toMatchObject([{ tier: "review", bestCase: "warning" }]);
    expect(before.needs).not.toEqual([]);
    expect(apply(rules, comment, { facts }).tier).toBe("warning");
  });

  test("repo ignores case", () => {
    expect(lowers(when("repo", "regex", "^ACME/"), merge())).toBe(true);
  });

  test("a key that does not apply cannot be added to meet a lowering rule", () => {
    expect(
      lowers(when("branch", "eq", "sandbox"), { method: "DELETE", url: REPO, body: { branch: "sandbox" } }),
    ).toBe(false);
  });

  test.each([
    "/repos/ACME/web/issues/1/comments",
    "/repos/acme/web/issues/1/%63omments/",
    "/repositories/7/issues/1/comments",
  ])("a path rule holds for %s", (path) => {
    expect(
      raises(
        { path: "^/repos/Acme/web/issues/1/comments$" },
        { method: "POST", url: API + path, body: { body: "hi" } },
      ),
    ).toBe(true);
  });

  test("a rule on PATCH holds for the POST that stands in for it", () => {
    expect(raises({ method: "PATCH" }, { method: "POST", url: REPO, body: { description: "d" } })).toBe(true);
  });

  test("a rule changes only the effect that it matched", () => {
    const both = mutation(`${MERGE} closeIssue(input: { issueId: "I_1" }) { clientMutationId }`);
    const ruling = apply([{ operation: "github.graphql.mergePullRequest", tier: "safe" }], both);
    expect(ruling.effects.map(({ tier }) => tier)).toEqual(["safe", "review"]);
    expect(ruling).toMatchObject({ tier: "review", rule: null, summary: ruling.effects[1]?.summary });
  });

  test("a matching rule replaces the check of .github, and no other rule does", () => {
    const create = { method: "POST", url: `${REPO}/git/refs`, body: { ref: "refs/heads/x", sha: SHA } };
    const worstCase = (branch: string) =>
      apply([{ ...when("branch", "eq", branch), tier: "warning" }], create).effects[0]?.worstCase;
    expect([worstCase("x"), worstCase("y")]).toEqual(["warning", "review"]);
  });
});
