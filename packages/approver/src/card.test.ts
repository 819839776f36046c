import * as fc from "fast-check";
import { expect, test } from "vitest";
import { cardOf } from "./card.ts";

const card = (fields, description = null) =>
  cardOf({ action: "deploy", description, tier: "review", fields, client: null });

test.each([
  ["a\u202Eb\u200B\nTier: safe", "a\\u202Eb\\u200B\\nTier: safe"],
  ["\0\u{E0041}\u3164", "\\u0000\\u{E0041}\\u3164"],
  ["ma\uFE0Fin 1\u200D2", "ma\\uFE0Fin 1\\u200D2"],
  ["👩‍💻 ❤️ café 日本語", "👩‍💻 ❤️ café 日本語"],
])("the title %j is shown as %j", (Title, shown) => expect(card({ Title }).title).toBe(shown));

test("a card with no title takes the description, then the action", () => {
  expect([card({ Title: " " }, "Deploy it").title, card({}).title]).toEqual(["Deploy it", "deploy"]);
});

test.each([
  "javascript:alert(1)",
  "http://example.test/",
  "https://github.com@example.test/",
  "//example.test",
])("%s is no link", (Link) => expect(card({ Link }).link).toBe(""));

test("a title never holds a control or a change of direction, and showing it twice changes nothing", async () => {
  const unit = fc.oneof(
    fc.string({ unit: "binary", maxLength: 1 }),
    fc.constantFrom("\r", "\n", "\t", "\u200D", "\uFE0F", "\u2066", "\u2028", "❤"),
  );
  const property = fc.property(fc.string({ unit }), (Title) => {
    const { title } = card({ Title });
    expect(title).not.toMatch(/[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/u);
    expect(card({ Title: title }).title).toBe(title);
  });
  await fc.assert(property, { seed: 1, numRuns: 500 });
});
