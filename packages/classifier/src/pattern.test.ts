import { expect, test } from "vitest";
import { compilePattern } from "./index.ts";

test("a pattern that would make a backtracking engine hang gets its answer", () => {
  const pattern = compilePattern(String.raw`^/(\w+/?)+$`);
  expect([pattern.test(`/${"a".repeat(5000)}`), pattern.test(`/${"a".repeat(5000)}!`)]).toEqual([
    true,
    false,
  ]);
});

test.each([
  ["a(?!b)", "lookaround"],
  [String.raw`(a)\1`, "back-references"],
  ["(", "missing closing )"],
])("%s is refused with its fault", (source, fault) => {
  expect(() => compilePattern(source)).toThrow(fault);
});
