import { verify } from "node:crypto";
import type { z } from "zod";
import { canonicalBytes } from "./digest.ts";
import { ReceiptError } from "./errors.ts";
import { type Envelope, firstProblem, type ReceiptBody, type ReceiptKey, receiptSchema } from "./formats.ts";
import { importPublicKey } from "./public-key.ts";

/** An envelope of the right shape, whose signature has yet to be checked. */
export interface Opened<Body> {
  readonly body: Body;
  readonly kid: string;
  /** The canonical form of the body as it arrived, with any members that `body` leaves out. */
  readonly message: Uint8Array;
  readonly signature: Uint8Array;
}

export function openEnvelope<Body>(value: unknown, schema: z.ZodType<Envelope<Body>>): Opened<Body> {
  const parsed = schema.safeParse(value);
  if (!parsed.success) {
    throw new ReceiptError("malformed", `It is not a version 1 receipt (${firstProblem(parsed.error)}).`);
  }
  const { body, kid, sig } = parsed.data;
  const signature = Buffer.from(sig, "base64url");
  // Node's decoder skips what it does not understand, so one signature would have many spellings.
  if (signature.length !== 64 || signature.toString("base64url") !== sig) throw badSignature();
  try {
    return { body, kid, signature, message: canonicalBytes((value as Envelope<unknown>).body) };
  } catch {
    throw new ReceiptError("malformed", "Its body holds a value that RFC 8785 cannot write.");
  }
}

export function badSignature(): ReceiptError {
  return new ReceiptError("bad_signature", "Its signature does not match its contents.");
}

export function checkKeyCovers(key: ReceiptKey | undefined, issuedAt: string): asserts key is ReceiptKey {
  if (!key) throw new ReceiptError("unknown_key", "It is signed by a key that is not trusted.");
  const issued = Date.parse(issuedAt);
  const early = key.not_before !== null && issued < Date.parse(key.not_before);
  const late = key.not_after !== null && issued >= Date.parse(key.not_after);
  if (early || late) {
    throw new ReceiptError("key_not_valid_then", `Its key was not valid at ${issuedAt}, when it was issued.`);
  }
}

export function checkSignature({ signature, message }: Opened<unknown>, key: ReceiptKey): void {
  const publicKey = importPublicKey(key);
  if (!publicKey || !verify(null, message, publicKey, signature)) throw badSignature();
}

/**
 * Returns a receipt's body if one of `keys` signed it while valid, and throws `ReceiptError` otherwise.
 * What the receipt is about, and who decided, are not checked: see `OkedClient.verify`.
 *
 * @example const { decision, decider } = verifySignedBy(receipt, keys);
 */
export function verifySignedBy(receipt: unknown, keys: readonly ReceiptKey[]): ReceiptBody {
  const opened = openEnvelope(receipt, receiptSchema);
  const key = keys.find(({ kid }) => kid === opened.kid);
  checkKeyCovers(key, opened.body.issued_at);
  checkSignature(opened, key);
  return opened.body;
}
