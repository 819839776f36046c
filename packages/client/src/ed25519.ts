import { createHash } from "node:crypto";
import type { EdwardsPoint } from "@noble/curves/abstract/edwards.js";
import { ed25519 } from "@noble/curves/ed25519.js";
import { bytesToNumberLE } from "@noble/curves/utils.js";

const { Point } = ed25519;

/** The table's window, in bits. It takes some tens of milliseconds to build, once per key. */
const WINDOW_BITS = 6;

export type SignatureCheck = (signature: Uint8Array, message: Uint8Array) => boolean;

/** Undefined for bytes that are no point, or one of small order, under which anyone could sign. */
export function decodePublicKey(publicKey: Uint8Array): EdwardsPoint | undefined {
  if (!ed25519.utils.isValidPublicKey(publicKey, false)) return undefined;
  const point = Point.fromBytes(publicKey);
  return point.isSmallOrder() ? undefined : point;
}

/**
 * The check of RFC 8032, section 5.1.7, for one key: R must be the encoding of [S]B - [k]A.
 * `ed25519.verify` decodes the key and multiplies it from scratch on every call, which holds the event loop
 * several times as long. The tests compare this with it and with OpenSSL.
 */
export function createSignatureCheck(publicKey: Uint8Array): SignatureCheck {
  const A = decodePublicKey(publicKey)?.precompute(WINDOW_BITS);
  return (signature, message) => {
    if (!A || signature.length !== 64) return false;
    const R = signature.subarray(0, 32);
    const S = bytesToNumberLE(signature.subarray(32));
    if (!Point.Fn.isValid(S)) return false;
    const hashed = createHash("sha512").update(R).update(publicKey).update(message).digest();
    const k = Point.Fn.create(bytesToNumberLE(hashed));
    return Buffer.compare(Point.BASE.multiplyUnsafe(S).subtract(A.multiplyUnsafe(k)).toBytes(), R) === 0;
  };
}
