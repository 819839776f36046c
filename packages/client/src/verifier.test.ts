import { startOked } from "@oked-openshell/testkit/oked";
import { expect, onTestFinished, test } from "vitest";
import { createOkedClient } from "./index.ts";

const WEEK = 7 * 86_400_000;
const asked = { action: "github.pulls.merge", description: "Merge PR #42", nonce: "ab", source: "openshell" };

async function setUp() {
  const oked = await startOked();
  const client = createOkedClient({ apiUrl: oked.url, apiKey: oked.apiKey, client: "test/1.0.0" });
  onTestFinished(() => Promise.all([client.close(), oked.close()]));

  /** Has one approval decided, and returns the call that verifies its receipt. */
  async function decided(how = {}, decision = "approved") {
    const askedAt = Date.now();
    const request = { ...asked, tier: "review", fields: {}, marker: "m", metadata: { source: asked.source } };
    const asking = client.ask(request, { holdMs: 60_000 });
    oked.decide((await oked.nextApproval()).id, decision, how);
    const { receipt, ...answer } = await asking;
    return (changes = {}) => client.verify(receipt, { ...asked, ...answer, askedAt, ...changes });
  }
  return { oked, decided };
}

test("a person's yes verifies, with the signed time, as often as it is checked", async () => {
  const { oked, decided } = await setUp();
  const decidedAt = Date.now() + 1234;
  const verify = await decided({ decidedAt });
  const verified = { receiptId: oked.approvals[0].receipt.body.receipt_id, decision: "approved", decidedAt };
  expect([await verify(), await verify()]).toEqual([verified, verified]);
  expect(oked.calls.keys).toBe(1);
});

test.each([
  ["no receipt", { unsigned: true }, {}, "malformed"],
  ["a later version", { rewrite: (body) => (body.v = 2) }, {}, "malformed"],
  ["another algorithm", { tamper: (receipt) => (receipt.alg = "none") }, {}, "malformed"],
  ["a lone surrogate", { tamper: ({ body }) => (body.summary = "\ud800") }, {}, "malformed"],
  ["an unpublished key", { signer: "stranger" }, {}, "unknown_key"],
  ["another key under the same id", { signer: "impostor" }, {}, "bad_signature"],
  ["a changed member", { tamper: ({ body }) => (body.summary = "x") }, {}, "bad_signature"],
  ["an added member", { tamper: ({ body }) => (body.decider.extra = 1) }, {}, "bad_signature"],
  ["a respelt signature", { tamper: (receipt) => (receipt.sig += "==") }, {}, "bad_signature"],
  ["another approval", {}, { approvalId: "other" }, "other_approval"],
  ["a signed no", { rewrite: (body) => (body.decision = "denied") }, {}, "other_decision"],
  ["another action", {}, { action: "github.read" }, "other_subject"],
  ["another description", {}, { description: "Merge PR #43" }, "other_subject"],
  ["another nonce", {}, { nonce: "cd" }, "other_subject"],
  ["another source", {}, { source: "sdk" }, "other_subject"],
  ["another kind of subject", { rewrite: (body) => (body.subject_type = "login") }, {}, "other_subject"],
  ["last week's yes", { decidedAt: Date.now() - WEEK }, {}, "decided_before_asked"],
  ["a yes just past the allowance", { decidedAt: WEEK }, { askedAt: WEEK + 5001 }, "decided_before_asked"],
  ["a rule's yes", { decider: "rule" }, {}, "not_decided_by_a_person"],
  ["the system's yes", { decider: "system" }, { acceptRuleApprovals: true }, "not_decided_by_a_person"],
  [
    "a new kind of decider",
    { rewrite: (body) => (body.decider.kind = "model") },
    {},
    "not_decided_by_a_person",
  ],
])("refuses %s", async (_, how, changes, code) => {
  const verify = await (await setUp()).decided(how);
  await expect(verify(changes)).rejects.toMatchObject({ name: "ReceiptError", code });
});

test.each([
  ["signed members that we do not know", { rewrite: (body) => (body.extra = body.decider.extra = [1]) }, {}],
  ["a slightly slow clock", { decidedAt: WEEK }, { askedAt: WEEK + 5000 }],
  ["a rule's yes, where that is allowed", { decider: "rule" }, { acceptRuleApprovals: true }],
  ["a rule's no", { decider: "rule" }, {}, "denied"],
  ["the system's timeout", {}, {}, "timed_out"],
])("accepts %s", async (_, how, changes, decision = "approved") => {
  const verify = await (await setUp()).decided(how, decision);
  expect(await verify(changes)).toMatchObject({ decision });
});

test("a yes of a moment ago does not answer the next identical request", async () => {
  const { oked, decided } = await setUp();
  await (
    await decided({ decidedAt: WEEK })
  )({ askedAt: WEEK - 1 });
  const verify = await decided({ replay: oked.approvals[0] });
  await expect(verify({ askedAt: WEEK + 1 })).rejects.toMatchObject({ code: "decided_before_asked" });
});

test.each([
  [{ not_before: "2030-01-01T00:00:00.000Z" }, true],
  [{ not_before: "2030-01-01T00:00:00.001Z" }, false],
  [{ not_after: "2030-01-01T00:00:00.001Z" }, true],
  [{ not_after: "2030-01-01T00:00:00.000Z" }, false],
])("a key with %j covers the start of 2030: %s", async (window, covers) => {
  const { oked, decided } = await setUp();
  Object.assign(oked.keys[0], window);
  const verify = await decided({ rewrite: (body) => (body.issued_at = "2030-01-01T00:00:00.000Z") });
  const outcome = await verify().then(
    ({ decision }) => decision,
    ({ code }) => code,
  );
  expect(outcome).toBe(covers ? "approved" : "key_not_valid_then");
});

test.each([{ status: 503 }, { status: 404 }, { status: 200, body: "<html>" }])(
  "keys out of reach (%j) are no verdict on the receipt",
  async (fault) => {
    const { oked, decided } = await setUp();
    oked.fail("keys", { ...fault, times: 1 });
    const verify = await decided();
    await expect(verify()).rejects.toMatchObject({ name: "ServiceError", permanent: false });
    expect(await verify()).toMatchObject({ decision: "approved" });
  },
);

test("a rotated key is fetched once for all who need it, beside keys of other algorithms", async () => {
  const { oked, decided } = await setUp();
  await (
    await decided()
  )();
  oked.rotateKey();
  oked.keys.push({ kid: "later", alg: "ML-DSA-65", public_key: "…" });
  const verify = await decided();
  await Promise.all(Array.from({ length: 20 }, () => verify()));
  expect(oked.calls.keys).toBe(2);
});
