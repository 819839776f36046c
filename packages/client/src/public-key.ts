import { createPublicKey, type KeyObject } from "node:crypto";
import { ed25519 } from "@noble/curves/ed25519.js";
import type { ReceiptKey } from "./formats.ts";

const imported = new WeakMap<ReceiptKey, KeyObject | undefined>();

/**
 * A key for node:crypto's `verify`, which holds the event loop a tenth as long as noble's.
 * Undefined for bytes that are no point, or one of small order, under which anyone could sign.
 */
export function importPublicKey(key: ReceiptKey): KeyObject | undefined {
  if (!imported.has(key)) imported.set(key, decode(Buffer.from(key.public_key, "base64url")));
  return imported.get(key);
}

function decode(bytes: Buffer): KeyObject | undefined {
  const isSound =
    ed25519.utils.isValidPublicKey(bytes, false) && !ed25519.Point.fromBytes(bytes).isSmallOrder();
  if (!isSound) return undefined;
  return createPublicKey({
    format: "jwk",
    key: { kty: "OKP", crv: "Ed25519", x: bytes.toString("base64url") },
  });
}
