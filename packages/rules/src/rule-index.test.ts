import { createClassifier, toRawRequest } from "@oked-openshell/classifier";
import { canonicalize } from "@oked-openshell/request";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { type Rule, ruleSchema } from "./index.ts";
import { NOT } from "./match.ts";
import { matchersOf } from "./matchers.ts";
import { createRuleIndex } from "./rule-index.ts";

const classify = createClassifier({});

function subjectOf(url: string, body: Record<string, string | string[]>) {
  const request = canonicalize(toRawRequest({ method: "POST", url, body }));
  return { request, effect: classify(request).effects[0]! };
}

test("the index never misses a rule that matches", async () => {
  const textOf = (...units: string[]) =>
    fc.string({ unit: fc.constantFrom(...units), minLength: 1, maxLength: 5 });
  const pattern = textOf(
    "a",
    "b",
    "B",
    "s",
    "ab",
    "/",
    "\\/",
    ".",
    "?",
    "*",
    "+",
    "|",
    "^",
    "$",
    "(a|b)",
    "(",
    ")",
    "[ab]",
    "[)]",
    "{0}",
    "{1,2}",
    "\\x61",
    "\\w",
    "(?i)",
    "(?:b)",
  );
  const value = textOf("a", "b", "B", "/", "\u017f");
  const rule = fc.oneof(
    fc.record({ path: pattern }),
    fc.record({ host: textOf("a", "B", "*") }),
    fc.record({
      when: fc.record({
        field: fc.constantFrom("x", "x.y", "repo", "?q"),
        op: fc.constantFrom("regex", "eq"),
        value: fc.oneof(pattern, value),
      }),
    }),
  );
  let matches = 0;
  const property = fc.property(
    fc.array(rule, { minLength: 10, maxLength: 20 }),
    textOf("a", "b"),
    value,
    value,
    (written, host, x, y) => {
      const rules = written.flatMap(
        (each) => ruleSchema.safeParse({ name: "r", tier: "safe", ...each }).data ?? [],
      );
      const matchers = rules.map(matchersOf);
      const subject = subjectOf(`https://${host}/${x}?q=${y}`, { x: [x, y], "x.y": y, repo: x });
      const matching = [...matchers.keys()].filter((at) =>
        matchers[at]!.every((matcher) => matcher.match(subject) !== NOT),
      );
      matches += matching.length;
      expect(createRuleIndex(matchers)(subject)).toEqual(expect.arrayContaining(matching));
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 400 });
  expect(matches).toBeGreaterThan(200);
});

test.each<[string, (n: number) => Partial<Rule>]>([
  ["paths", (n) => ({ method: "POST", path: `^/v1/[a-z]+/team-${n}$` })],
  ["hosts", (n) => ({ host: `*.team-${n}.example`, kind: "write" })],
  ["values", (n) => ({ host: "*.example", when: [{ field: "team", op: "eq", value: `team-${n}` }] })],
  [
    "field names",
    (n) => ({ method: n % 4 === 1 ? "POST" : "PUT", when: [{ field: `size${n}`, op: "gt", value: 1 }] }),
  ],
])("of 1,000 rules on %s, a request meets a handful", (_name, matcher) => {
  const rules = Array.from({ length: 1000 }, (_, n) =>
    matchersOf({ name: "r", tier: "safe", ...matcher(n) }),
  );
  const found = createRuleIndex(rules)(
    subjectOf("https://api.team-417.example/v1/x/team-417", { team: "team-417", size417: "2" }),
  );
  expect(found).toContain(417);
  expect(found.length).toBeLessThan(5);
});
