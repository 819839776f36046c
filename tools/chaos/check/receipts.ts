import { createPublicKey, hash, verify } from "node:crypto";
import type { Card, Key, Request } from "./history.ts";

export interface Ruled extends Card {
  /** What the card's own receipt proves. `bad` proves nothing, and `open` has no answer yet. */
  readonly outcome: "yes" | "no" | "timeout" | "bad" | "open";
}

export function nonceOf({ sandboxId, method, host, path, body }: Request): string {
  return hash("sha256", [sandboxId, method, host, path, "", hash("sha256", body)].join("\n"));
}

/** RFC 8785, for values that hold no lists. */
export function canonical(value: unknown): string {
  if (value === null || typeof value !== "object") return JSON.stringify(value);
  const members = Object.entries(value).toSorted(([a], [b]) => (a < b ? -1 : 1));
  return `{${members.map(([name, member]) => `${JSON.stringify(name)}:${canonical(member)}`).join(",")}}`;
}

function isSigned({ body, kid, sig }: NonNullable<Card["receipt"]>, keys: readonly Key[]): boolean {
  const x = keys.find((key) => key.kid === kid)?.public_key;
  if (!x) return false;
  const key = createPublicKey({ format: "jwk", key: { kty: "OKP", crv: "Ed25519", x } });
  return verify(null, Buffer.from(canonical(body)), key, Buffer.from(sig, "base64url"));
}

function isAbout(card: Card, body: Record<string, unknown>): boolean {
  const subject = {
    type: "tool_call",
    operator_id: body["operator_id"],
    request_id: card.id,
    source: "openshell",
    action: card.action,
    description: card.description ?? null,
    tool_input: null,
    client_nonce: card.nonce ?? null,
  };
  const signedAt = Date.parse(String(body["decided_at"]));
  return (
    body["request_id"] === card.id &&
    body["subject_digest"] === `sha256:${hash("sha256", canonical(subject))}` &&
    signedAt === card.decidedAt &&
    signedAt >= card.createdAt
  );
}

export function outcomeOf(card: Card, keys: readonly Key[]): Ruled["outcome"] {
  const { receipt } = card;
  if (card.decidedAt === undefined) return "open";
  if (!receipt || !isSigned(receipt, keys) || !isAbout(card, receipt.body)) return "bad";
  const { decision, decider } = receipt.body as { decision: string; decider: { kind: string } };
  if (decision === "approved") return decider.kind === "human" ? "yes" : "bad";
  return decision === "denied" ? "no" : "timeout";
}
