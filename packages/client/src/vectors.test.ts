import { readTestData } from "@oked-openshell/testkit/tools";
import { describe, expect, test } from "vitest";
import { canonicalBytes } from "./digest.ts";
import { auditReceipts, digest, keyListSchema, publicKeyOf, signEnvelope, subjectOf } from "./index.ts";
import { createVerifier } from "./verifier.ts";

const vectors = JSON.parse(readTestData("receipt-v1.json") ?? "null");
const jcs = JSON.parse(readTestData("jcs.json") ?? "null");

test.skipIf(!jcs)("canonical JSON agrees with the published examples", () => {
  const ours = jcs.map(({ input }) => canonicalBytes(JSON.parse(input)).toString());
  expect(ours).toEqual(jcs.map(({ canonical }) => canonical));
});

describe.skipIf(!vectors)("OKed's published vectors", () => {
  const envelopes = () => [...vectors.receipts.map(({ envelope }) => envelope), vectors.chain_head];
  const keys = () => keyListSchema.parse({ keys: [vectors.key] }).keys;
  const parts = ({ subject } = vectors) => ({
    ...subject,
    operatorId: subject.operator_id,
    approvalId: subject.request_id,
    nonce: subject.client_nonce,
    toolInput: subject.tool_input,
  });

  test("digests agree", () => {
    expect(digest(subjectOf(parts()))).toBe(vectors.subject_digest);
    expect(digest(vectors.shown)).toBe(vectors.display_digest);
    for (const { envelope, body_digest } of vectors.receipts) expect(digest(envelope.body)).toBe(body_digest);
  });

  test("signatures agree, byte for byte", () => {
    const key = { kid: vectors.key.kid, seed: Buffer.from(vectors.key.seed, "base64url") };
    expect(publicKeyOf(key.seed)).toBe(vectors.key.public_key);
    expect(envelopes().map(({ body }) => signEnvelope(body, key))).toEqual(envelopes());
  });

  test("the yes verifies", async () => {
    const [receipt] = envelopes();
    const decidedAt = Date.parse(receipt.body.decided_at);
    const verify = createVerifier(async () => keys()[0]);
    const verified = await verify(receipt, { ...parts(), decision: "approved", askedAt: decidedAt });
    expect(verified).toEqual({ receiptId: receipt.body.receipt_id, decision: "approved", decidedAt });
  });

  test("the chain and its head verify", async () => {
    const audit = await auditReceipts(Buffer.from(JSON.stringify(envelopes())), { keys: keys() });
    expect(audit).toMatchObject({ verdict: "verified", chains: [{ first: 1, last: 2, head: { seq: 2 } }] });
  });
});
