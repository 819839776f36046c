import { hash, randomBytes } from "node:crypto";

const CROCKFORD = "0123456789ABCDEFGHJKMNPQRSTVWXYZ";

/** 256 random bits. */
export function newSecret(): string {
  return randomBytes(32).toString("base64url");
}

/** Random bytes in Crockford's base32, which a person can read aloud. */
export function newCode(bytes: number): string {
  const number = BigInt(`0x${randomBytes(bytes).toString("hex")}`);
  const digits = number.toString(32).padStart(Math.ceil((bytes * 8) / 5), "0");
  return digits.replace(/./g, (digit) => CROCKFORD.charAt(parseInt(digit, 32)));
}

/** Every secret is random and long, so a slow or salted hash would add nothing. */
export function hashOf(secret: string): string {
  return hash("sha256", secret);
}
