import { parseHtml } from "@oked-openshell/testkit/telegram";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { cardMessage } from "./card-message.ts";

const pieces = [
  "<b>",
  "</pre>",
  "&amp;",
  '"',
  "😀",
  "\n",
  " ",
  "a",
  "7",
  ".",
  "/",
  "@",
  "_",
  ":",
  "go.example",
];
const text = fc
  .tuple(fc.array(fc.constantFrom(...pieces), { maxLength: 6 }), fc.constantFrom(1, 1, 2000))
  .map(([chosen, times]) => chosen.join("").repeat(times));
const parts = ["title", "target", "sandbox", "annotation", "subline", "body", "footnote"];
const approval = { id: crypto.randomUUID(), tier: "high_stakes", deadline: 0, outcome: null };

test("any card is valid HTML, with nothing for Telegram to link", async () => {
  const cards = fc.record(Object.fromEntries(parts.map((part) => [part, text])));
  const outcomes = fc.option(
    text.map((decidedBy) => ({ decision: "approved", decidedBy, channel: "dashboard" })),
  );
  const property = fc.property(cards, outcomes, (card, outcome) => {
    const parsed = parseHtml(cardMessage({ ...approval, card, outcome }, "").html);
    expect(parsed.autoLinks).toEqual([]);
    expect(parsed.text.isWellFormed()).toBe(true);
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});

test("the longest card fits, in each state", () => {
  const long = "&".repeat(5000);
  const card = {
    ...Object.fromEntries(parts.map((part) => [part, long])),
    link: `https://${"a".repeat(60)}.com/`,
  };
  for (const outcome of [null, { decision: "approved", decidedBy: long, channel: "dashboard" }]) {
    const { html } = cardMessage({ ...approval, card, outcome }, "secret", "https://example.com/a&b");
    expect(html.includes('<a href="https://example.com/a&amp;b/">')).toBe(outcome === null);
    expect(parseHtml(html).text.length).toBeLessThanOrEqual(4096);
  }
});

test.each([
  ["mobile", "by Dana in the app"],
  ["slack", "by Dana in slack"],
])("a decision on another surface, %s, is worded as on the dashboard", (channel, words) => {
  const card = Object.fromEntries(parts.map((part) => [part, "text"]));
  const outcome = { decision: "approved", decidedBy: "Dana", channel };
  expect(parseHtml(cardMessage({ ...approval, card, outcome }, "").html).text).toContain(words);
});
