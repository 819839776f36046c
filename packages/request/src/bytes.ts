import { isUtf8 } from "node:buffer";
import { hash } from "node:crypto";
import { Unreadable } from "./reading.ts";

/** A view, not a copy. */
export function asBuffer(bytes: Uint8Array): Buffer {
  return Buffer.isBuffer(bytes) ? bytes : Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}

export function toText(bytes: Buffer): string {
  if (!isUtf8(bytes)) throw new Unreadable("The body is not valid UTF-8.");
  return bytes.toString();
}

export function sha256(data: string | Uint8Array): string {
  return hash("sha256", data);
}
