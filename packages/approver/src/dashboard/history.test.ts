import { DatabaseSync } from "node:sqlite";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { setUp } from "../../test/harness.ts";

async function withHistory(entries) {
  const context = await setUp();
  const dana = await context.person("Dana", null);
  const ids = [];
  for (const { Title, decision = "approved", ...changes } of entries) {
    const { id } = await context.ask({ description: Title, fields: { Title }, ...changes });
    await dana.decide(id, decision);
    ids.push(id);
  }
  const page = async (query = {}) => (await dana.call(`history?${new URLSearchParams(query)}`)).body;
  const titles = async (query) => (await page(query)).rows.map(({ card }) => card.title);
  return { ...context, ids, page, titles };
}

test("search takes the starts of words in any order and case, with any filter", async () => {
  const [merge, cafe, drop] = ["Merge PR #42", "Rename Café_Menu", "Delete branch release/2.4"];
  const { titles, page, ids } = await withHistory([
    { Title: merge, tier: "high_stakes" },
    { Title: cafe, decision: "denied" },
    { Title: drop, tier: "high_stakes", decision: "denied", group: "infra" },
  ]);
  const { receiptId } = (await page()).rows[0].outcome;
  const expected = [
    [{ text: "dana acme/web" }, [drop, cafe, merge]],
    [{ text: "#42 MERG" }, [merge]],
    [{ text: "cafe menu" }, [cafe]],
    [{ text: ids[1] }, [cafe]],
    [{ text: receiptId }, [drop]],
    [{ text: "merge delete" }, []],
    [{ text: "merge OR delete" }, []],
    [{ decision: "denied" }, [drop, cafe]],
    [{ decision: "denied", tier: "high_stakes" }, [drop]],
    [{ group: "core", tier: "high_stakes", text: "me" }, [merge]],
    [{ tier: "review", text: "merge" }, []],
    [{ decision: "timed_out" }, []],
  ];
  for (const [query, found] of expected) expect([query, await titles(query)]).toEqual([query, found]);
});

test("any title is found by its own text", async () => {
  const texts = await fc.sample(fc.string({ unit: "grapheme", minLength: 1, maxLength: 40 }), {
    seed: 7,
    numRuns: 15,
  });
  const { titles } = await withHistory(
    [...texts, '"a" NEAR(b*) ^c: -', "𐐀".repeat(7) + "a𐐀𐐀"].map((Title) => ({ Title })),
  );
  for (const text of await titles()) expect(await titles({ text })).toContain(text);
});

test("pages neither skip nor repeat while decisions go on arriving", async () => {
  const names = Array.from({ length: 27 }, (_, index) => `n${index}`);
  const { page, ask, person } = await withHistory(names.map((Title) => ({ Title })));
  const first = await page();
  await (await person("Sam", null)).decide((await ask()).id, "approved");
  const second = await page({ before: first.next });
  expect([...first.rows, ...second.rows].map(({ card }) => card.title)).toEqual(names.toReversed());
  expect(second.next).toBeNull();
});

test.each([
  ["UPDATE receipts SET envelope = replace(envelope, 'Dana', 'Evan') WHERE seq = 2", /signature/],
  ["UPDATE approvals SET card = replace(card, 'two', 'ten') WHERE n = 2", /stored card/],
  ["UPDATE receipts SET envelope = (SELECT envelope FROM receipts WHERE seq = 1)", /another request/],
  ["DELETE FROM receipts WHERE seq = 1", /receipt before it/],
])("a receipt is not called verified after %s", async (sql, fault) => {
  const { page, dataFile } = await withHistory([{ Title: "one" }, { Title: "two" }]);
  expect((await page()).rows.map((row) => row.fault)).toEqual([null, null]);
  const file = new DatabaseSync(dataFile);
  file.exec(sql);
  file.close();
  expect((await page()).rows[0].fault).toMatch(fault);
});
