import { Failure } from "../failure.ts";

/** Seven bytes of a number stay far inside a safe integer, and far above any limit of ours. */
const MAX_NUMBER_BYTES = 7;

export function malformed(): Failure {
  return new Failure("The pack is malformed, or longer than the part that is inspected.");
}

/** Reads git's binary encodings, and throws instead of reading past the end. */
export class Cursor {
  readonly bytes: Buffer;
  at = 0;

  constructor(bytes: Buffer) {
    this.bytes = bytes;
  }

  byte(): number {
    const byte = this.bytes[this.at++];
    if (byte === undefined) throw malformed();
    return byte;
  }

  /** Moves on by `length` bytes, and returns where they start. */
  skip(length: number): number {
    if (length > this.bytes.length - this.at) throw malformed();
    this.at += length;
    return this.at - length;
  }

  /** Seven bits a byte, lowest first. */
  size(): number {
    for (let value = 0, index = 0; index < MAX_NUMBER_BYTES; index++) {
      const byte = this.byte();
      value += (byte & 0x7f) * 128 ** index;
      if (byte < 0x80) return value;
    }
    throw malformed();
  }

  /** Seven bits a byte, highest first, and each further byte adds one. */
  distance(): number {
    for (let value = -1, index = 0; index < MAX_NUMBER_BYTES; index++) {
      const byte = this.byte();
      value = (value + 1) * 128 + (byte & 0x7f);
      if (byte < 0x80) return value;
    }
    throw malformed();
  }

  /** Up to four bytes, lowest first, of which only those whose bit is set in `present` are stored. */
  sparse(present: number): number {
    let value = 0;
    for (let index = 0; present >> index; index++) {
      if (present & (1 << index)) value |= this.byte() << (8 * index);
    }
    return value >>> 0;
  }
}
