import { hash } from "node:crypto";
import canonicalize from "canonicalize";

/** The UTF-8 of a JSON value's RFC 8785 form. Throws on what that form forbids, such as a lone surrogate. */
export function canonicalBytes(value: unknown): Buffer {
  const text = canonicalize(value);
  if (text === undefined) throw new TypeError("Not a JSON value");
  return Buffer.from(text);
}

export function digestOfBytes(canonical: Uint8Array): string {
  return `sha256:${hash("sha256", canonical)}`;
}

/**
 * The digest by which receipts name a subject, a card or an earlier receipt's body.
 *
 * @example digest({ b: 1, a: null }) === digest({ a: null, b: 1 }) // "sha256:…"
 */
export function digest(value: unknown): string {
  return digestOfBytes(canonicalBytes(value));
}
