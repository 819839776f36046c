import { readFileSync } from "node:fs";
import { readTestData } from "@oked-openshell/testkit/tools";
import { describe, expect, test } from "vitest";
import { classify, isAbove, needsPerson } from "../src/index.ts";
import { MAIN } from "./helpers.ts";

function linesOf(text) {
  return text
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
}

function actionOf({ method, host, path, query = "", headers, body, bodyBase64 }) {
  const bytes = bodyBase64 ? Buffer.from(bodyBase64, "base64") : body;
  return classify({ method, url: `https://${host}${path}?${query}`, headers, body: bytes }, MAIN);
}

// These cases are model-labelled.
test.each(linesOf(readFileSync(new URL("cases.jsonl", import.meta.url), "utf8")))("$name", (sample) => {
  const { atLeast = "safe", ...exact } = sample.expect;
  const action = actionOf(sample);
  expect(action).toMatchObject(exact);
  expect(isAbove(atLeast, action.tier)).toBe(false);
  expect(action.operation).not.toBe("http.UNKNOWN");
});

const recorded = readTestData("recorded.jsonl");

describe.skipIf(!recorded)("recorded clients", () => {
  test.each(recorded ? linesOf(recorded) : [])("$command: $method $path", (sample) => {
    const { kind, tier } = actionOf(sample);
    // Null marks a push that only a lookup could let pass.
    expect({ kind, needsPerson: needsPerson(tier) }).toEqual({
      kind: sample.expect.kind,
      needsPerson: sample.expect.needsPerson ?? true,
    });
  });
});
