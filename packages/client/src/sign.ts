import { ed25519 } from "@noble/curves/ed25519.js";
import { canonicalBytes } from "./digest.ts";
import type { Envelope } from "./formats.ts";

export interface SigningKey {
  readonly kid: string;
  /** 32 secret random bytes. */
  readonly seed: Uint8Array;
}

/**
 * Signs a receipt's body or a chain head's. The body's shape is not checked.
 *
 * @example const receipt = signEnvelope(body, { kid: "team-2027", seed });
 */
export function signEnvelope<Body>(body: Body, { kid, seed }: SigningKey): Envelope<Body> {
  const signature = ed25519.sign(canonicalBytes(body), seed);
  return { body, alg: "Ed25519", kid, sig: Buffer.from(signature).toString("base64url") };
}

/**
 * The `public_key` to publish for a seed.
 *
 * @example const key = { kid, alg: "Ed25519", public_key: publicKeyOf(seed), not_before, not_after: null };
 */
export function publicKeyOf(seed: Uint8Array): string {
  return Buffer.from(ed25519.getPublicKey(seed)).toString("base64url");
}
