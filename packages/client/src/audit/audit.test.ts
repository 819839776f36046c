import { buffer } from "node:stream/consumers";
import { startOked } from "@oked-openshell/testkit/oked";
import * as fc from "fast-check";
import { zipSync } from "fflate";
import { afterAll, expect, test } from "vitest";
import { auditReceipts, signEnvelope, writeBundle } from "../index.ts";
import { OKED_PINNED_KEY } from "../pinned-key.ts";

const oked = await startOked({ apiKeys: ["one", "two", "three"], onApproval: () => "approved" });
afterAll(() => oked.close());

async function issue(apiKey, count) {
  const call = { method: "POST", headers: { authorization: `Bearer ${apiKey}` }, body: '{"action":"merge"}' };
  const issued = [];
  while (issued.length < count)
    issued.push((await (await fetch(`${oked.url}/api/v1/approve`, call)).json()).receipt);
  return issued;
}

const chain = await issue("one", 2);
const oldHead = oked.head("one");
chain.push(...(await issue("one", 2)));
const head = oked.head("one");
oked.rotateKey();
const other = await issue("two", 2);
const { keys } = oked;

const jsonl = (values) => values.map((value) => `${JSON.stringify(value)}\n`).join("");
const bundle = (receipts, heads = [head], listed = keys) =>
  buffer(writeBundle({ receipts: receipts.map((receipt) => JSON.stringify(receipt)), heads, keys: listed }));
const codes = async (file, options = { keys }) =>
  (await auditReceipts(Buffer.from(await file), options)).faults.map(({ code }) => code);
const edited = (envelope, changes) => ({ ...envelope, body: { ...envelope.body, ...changes } });

test.each([
  ["one receipt from the middle of a chain", JSON.stringify(chain[2], null, 2), 1],
  ["an array in any order", JSON.stringify(chain.toReversed()), 4],
  ["lines of two chains and two keys", jsonl([other[0], ...chain, other[1]]), 6],
  ["lines with a BOM, CRLF and blanks", `\ufeff${jsonl(chain).replaceAll("\n", " \r\n\r\n")}`, 4],
  ["a bundle", bundle([...chain, ...other], [head, oked.head("two"), oked.head("three")]), 6],
  ["a bundle from before the first decision", bundle([], [oked.head("three")]), 0],
  ["lines that go on past an earlier head", jsonl([oldHead, ...chain]), 4],
])("verifies %s", async (_, file, receipts) => {
  const audit = await auditReceipts(Buffer.from(await file), { keys });
  expect(audit).toMatchObject({ verdict: "verified", faults: [], receipts });
});

test.each([
  ["an empty file", "", ["empty"]],
  ["an empty array", "[]", ["empty"]],
  ["a bundle of nothing", bundle([], []), ["empty"]],
  ["prose", "Dear auditor,\nall is well.", ["unreadable"]],
  ["a cut line", jsonl(chain).slice(0, -20), ["malformed"]],
  ["a damaged first line", jsonl(chain).slice(5), ["malformed", "gap"]],
  [
    "an edit",
    jsonl(chain.with(1, edited(chain[1], { decision: "denied" }))),
    ["bad_signature", "broken_link"],
  ],
  ["a missing start", jsonl(chain.slice(1)), ["gap"]],
  ["a missing middle", jsonl(chain.toSpliced(1, 2)), ["gap"]],
  ["a repeat", jsonl([...chain, chain[1]]), ["repeated_seq"]],
  ["a missing tail", bundle(chain.slice(0, 1)), ["missing_tail"]],
  ["a missing chain", bundle(chain, [head, oked.head("two")]), ["missing_tail"]],
  ["a missing head", bundle(chain.slice(0, 3), []), ["missing_head"]],
  ["a cut tail behind an earlier head", bundle(chain.slice(0, 3), [oldHead]), ["missing_head"]],
  ["a head whose receipts are all gone", bundle([]), ["missing_tail"]],
  [
    "a second decision, put where a parser drops it",
    jsonl(chain).replace('"body":{', String.raw`"body":{"d\u0065cision":"denied",`),
    ["malformed", "gap"],
  ],
  ["a moved head", bundle(chain.slice(0, 3), [edited(head, { seq: 3 })]), ["bad_signature", "wrong_head"]],
  ["a cut zip", bundle(chain).then((zip) => zip.subarray(0, -30)), ["unreadable"]],
  ["a zip of other things", zipSync({ "notes.txt": new Uint8Array(1) }), ["unreadable"]],
])("finds the fault in %s", async (_, file, expected) => {
  expect(await codes(file)).toEqual(expected);
});

test("a fault names its line", async () => {
  const { faults } = await auditReceipts(Buffer.from(`${jsonl(chain)}\n\n{}\n`), { keys });
  expect(faults).toMatchObject([{ code: "malformed", where: "line 7" }]);
});

test("a bundle is never verified on its own keys, and they do not stand in for given ones", async () => {
  const zip = await bundle(chain);
  expect(await auditReceipts(zip)).toMatchObject({ verdict: "consistent", signers: [{ source: "bundle" }] });
  expect(await codes(zip, { keys: [keys[1]] })).toEqual(Array(5).fill("unknown_key"));
  expect(await codes(jsonl([chain[0]]), {})).toEqual(["unknown_key"]);
});

test("a bundle cannot put its own key under the pinned key's name", async () => {
  const { kid } = OKED_PINNED_KEY;
  const renamed = (value) => ({ ...value, kid });
  const zip = await bundle(chain.map(renamed), [renamed(head)], [renamed(keys[0])]);
  expect(await auditReceipts(zip)).toMatchObject({ verdict: "failed" });
});

test("a key's window is checked, and a key of small order signs nothing", async () => {
  const ended = { ...keys[0], not_after: chain[0].body.issued_at };
  expect(await codes(jsonl([chain[0]]), { keys: [ended] })).toEqual(["key_not_valid_then"]);

  const identity = Buffer.from([1]);
  const weak = { ...keys[0], public_key: Buffer.concat([identity], 32).toString("base64url") };
  const forged = { ...chain[0], sig: Buffer.concat([identity], 64).toString("base64url") };
  expect(await codes(jsonl([forged]), { keys: [weak] })).toEqual(["bad_signature"]);
});

test("a zip bomb is refused before it is inflated", async () => {
  const { faults } = await auditReceipts(zipSync({ "receipts.jsonl": new Uint8Array(8 * 2 ** 20).fill(10) }));
  expect(faults).toMatchObject([{ code: "unreadable", message: expect.stringContaining("would inflate") }]);
});

test("checking stops after a thousand faults", async () => {
  const stranger = signEnvelope(chain[0].body, { kid: "stranger", seed: new Uint8Array(32) });
  const found = await codes(jsonl(Array(3000).fill(stranger)));
  expect(found.length).toBeLessThan(2000);
  expect(found.at(-1)).toBe("too_many_faults");
});

test("a bundle passes only with each receipt exactly once", async () => {
  const picks = fc.oneof(fc.array(fc.constantFrom(...chain), { maxLength: 5 }), fc.shuffledSubarray(chain));
  const property = fc.asyncProperty(picks, async (picked) => {
    const whole = picked.length === 4 && new Set(picked).size === 4;
    expect((await codes(bundle(picked))).length === 0).toBe(whole);
  });
  await fc.assert(property, { seed: 1, numRuns: 80 });
});

test("no damage to a zip makes the audit throw, or verify other receipts", async () => {
  const zip = await bundle(chain);
  const property = fc.asyncProperty(fc.nat(zip.length - 1), fc.nat(255), async (at, byte) => {
    const { verdict, receipts } = await auditReceipts(Uint8Array.from(zip).with(at, byte), { keys });
    expect(verdict === "failed" || receipts === 4).toBe(true);
  });
  await fc.assert(property, { seed: 1, numRuns: 200 });
});
