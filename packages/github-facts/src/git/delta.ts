import { Cursor, malformed } from "./cursor.ts";

/** Below this, a loop beats the cost of a call into Node, of which a delta could ask for millions. */
const SHORT_COPY = 32;

/** Builds an object from its base. `reserve` is told the size first, and throws to refuse it. */
export function applyDelta(base: Buffer, delta: Buffer, reserve: (bytes: number) => void): Buffer {
  const cursor = new Cursor(delta);
  if (cursor.size() !== base.length) throw malformed();
  const size = cursor.size();
  reserve(size);
  const result = Buffer.allocUnsafe(size);
  let written = 0;
  while (cursor.at < delta.length) {
    const op = cursor.byte();
    const copiesBase = op >= 0x80;
    const source = copiesBase ? base : delta;
    const start = copiesBase ? cursor.sparse(op & 0x0f) : cursor.skip(op);
    const length = copiesBase ? cursor.sparse((op >> 4) & 0x07) || 0x10000 : op;
    if (length === 0 || start + length > source.length || written + length > size) throw malformed();
    if (length >= SHORT_COPY) source.copy(result, written, start, start + length);
    else for (let index = 0; index < length; index++) result[written + index] = source[start + index] ?? 0;
    written += length;
  }
  if (written !== size) throw malformed();
  return result;
}
