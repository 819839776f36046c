import { hash } from "node:crypto";
import { Unreadable } from "./reading.ts";

const UTF8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

/** A view, not a copy. */
export function asBuffer(bytes: Uint8Array): Buffer {
  return Buffer.isBuffer(bytes) ? bytes : Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}

export function toText(bytes: Buffer): string {
  try {
    return UTF8.decode(bytes);
  } catch {
    throw new Unreadable("The body is not valid UTF-8.");
  }
}

export function sha256(data: string | Uint8Array): string {
  return hash("sha256", data);
}
