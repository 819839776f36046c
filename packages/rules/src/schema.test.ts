import { expect, test } from "vitest";
import { neverMatches, ruleSchema } from "./index.ts";

const rule = (rest: object) => ({ name: "r", tier: "review", ...rest });

test("letter case and stray spaces read as clean", () => {
  const typed = {
    name: " r ",
    tier: " High-Stakes ",
    kind: "DELETE ",
    host: " x ",
    when: [{ field: "n ", op: " GT", value: "5" }],
  };
  expect(ruleSchema.parse(typed)).toEqual({
    name: "r",
    tier: "high_stakes",
    kind: ["delete"],
    host: ["x"],
    when: [{ field: "n", op: "gt", value: 5 }],
  });
});

test("an empty list of conditions asks for nothing", () => {
  expect(ruleSchema.parse(rule({ host: "x", when: [] }))).toMatchObject({ host: ["x"], when: [] });
});

test.each([
  [{}, "", /at least one of/],
  [{ hots: "x" }, "", /hots/],
  [{ host: [] }, "host", /empty/],
  [{ when: [] }, "", /at least one of/],
  [{ host: "x", tier: "urgent" }, "tier", /high_stakes/],
  [{ path: "^/(?!admin)" }, "path", /lookaround/],
  [{ when: [{ field: "a", op: "regex", value: "(a)\\1" }] }, "when.0.value", /back-reference/],
  [{ when: [{ field: "a", op: "like", value: 1 }] }, "when.0.op", /eq, in, regex, gt, lt/],
  [{ when: [{ field: "a", op: "gt", value: "many" }] }, "when.0.value", /number/],
])("%j is refused", (rest, path, message) => {
  const issues = ruleSchema
    .safeParse(rule(rest))
    .error?.issues.map((issue) => [issue.path.join("."), issue.message]);
  expect(issues).toEqual([[path, expect.stringMatching(message)]]);
});

test.each([
  [{ operation: "github.graphql.PullRequestMerge" }, /root field/],
  [{ operation: "github.pull.*" }, /no operation/],
  [{ operation: "http.DELETE", host: "api.github.com" }, /name of its own/],
  [{ operation: "http.PATCH", path: "\\/repos\\/.*/labels" }, /name of its own/],
  [{ host: "https://api.github.com" }, /host name alone/],
  [{ method: "*" }, /one method/],
  [{ method: "DELTE" }, /one method/],
  [{ method: "ＰＯＳＴ" }, /one method/],
  [{ host: "a.example, b.example" }, /one host name/],
  [{ when: { field: "Base", op: "eq", value: "main" } }, /spelt base/],
  [{ when: { field: "base", op: "eq", value: "refs/heads/main" } }, /one branch name/],
  [{ when: { field: "base", op: "in", value: "main, master" } }, /one branch name/],
  [{ operation: "github.*", when: { field: "branch", op: "eq", value: "release/*" } }, /op: regex/],
  [{ host: "api.github.com", when: { field: "repo", op: "eq", value: "web" } }, /owner\/name/],
  [{ path: "^repos/" }, /starts with \//],
  [{ path: "/issues\\?state=" }, /no query/],
])("%j can never match", (rest, reason) => {
  expect(neverMatches(ruleSchema.parse(rule(rest)))).toMatch(reason);
});

test.each([
  { operation: ["github.nothing", "github.pulls.*"] },
  { operation: "github.graphql.mergepullrequest" },
  { operation: "github.read" },
  { operation: "mcp.get_*" },
  { operation: "*.drop_table" },
  { operation: "http.POST", host: "*.example" },
  { path: "^/issues/?[^?]*" },
  { method: "propfind" },
  { when: { field: "base", op: "in", value: ["refs/heads/main", "main"] } },
  { operation: "mcp.*", when: { field: "repo", op: "eq", value: "web" } },
])("%j can match", (rest) => {
  expect(neverMatches(ruleSchema.parse(rule(rest)))).toBeUndefined();
});
