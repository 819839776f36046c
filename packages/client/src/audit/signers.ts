import { verify } from "node:crypto";
import { promisify } from "node:util";
import { badSignature, checkKeyCovers, type Opened } from "../envelope.ts";
import type { ReceiptKey } from "../formats.ts";
import { pinnedKeyGiven } from "../pinned-key.ts";
import { importPublicKey } from "../public-key.ts";
import type { Signer } from "./types.ts";

const verifyInPool = promisify(verify);

export interface Signers {
  /** Rejects with `ReceiptError`. */
  check(envelope: Opened<{ issued_at: string }>): Promise<void>;
  /** Those whose signatures were met. */
  used(): Signer[];
}

/**
 * Keys that are given stand alone. Otherwise the pinned key comes before a bundle's own.
 * A file may hold 100,000 signatures, so they are checked on the thread pool.
 */
export function createSigners(
  given: readonly ReceiptKey[] | undefined,
  bundled: readonly ReceiptKey[],
): Signers {
  const from = (source: Signer["source"], keys: readonly ReceiptKey[]): Signer[] =>
    keys.map((key) => ({ key, source }));
  const signers = given
    ? from("given", given)
    : [...from("bundle", bundled), ...from("pinned", [pinnedKeyGiven(bundled)])];
  const byId = new Map(signers.map((signer) => [signer.key.kid, signer]));
  const met = new Set<ReceiptKey>();

  return {
    async check({ kid, body, message, signature }) {
      const key = byId.get(kid)?.key;
      checkKeyCovers(key, body.issued_at);
      met.add(key);
      const publicKey = importPublicKey(key);
      if (!publicKey || !(await verifyInPool(null, message, publicKey, signature))) throw badSignature();
    },
    used: () => signers.filter(({ key }) => met.has(key)),
  };
}
