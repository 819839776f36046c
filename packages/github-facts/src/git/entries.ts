import { promisify } from "node:util";
import { inflate, inflateSync } from "node:zlib";
import { Cursor, malformed } from "./cursor.ts";
import type { PackLimits } from "./limits.ts";

/** Larger entries are inflated on the thread pool. */
const MAX_SYNC_BYTES = 64 * 1024;
const TYPES = [undefined, "commit", "tree", "blob", "tag", undefined, "delta", "delta"] as const;
const OFFSET_DELTA = 6;

export type Entry = { readonly offset: number; readonly data: Buffer } & (
  | { readonly type: "commit" | "tree" | "blob" | "tag" }
  /** `base` is the offset of an earlier entry, or an object id. */
  | { readonly type: "delta"; readonly base: number | string }
);

/** What zlib returns under `info`, which Node's types leave out. */
interface Inflated {
  readonly buffer: Buffer;
  readonly engine: { readonly bytesWritten: number };
}

const inflateAsync = promisify(inflate);

/** The entries of a pack, in order. Its checksum is not read: the id of each object proves more. */
export async function* readEntries(pack: Buffer, limits: PackLimits): AsyncGenerator<Entry, undefined> {
  if (pack.length === 0) return;
  const cursor = new Cursor(pack);
  cursor.skip(12);
  if (pack.toString("latin1", 0, 4) !== "PACK" || ![2, 3].includes(pack.readUInt32BE(4))) throw malformed();

  for (let left = pack.readUInt32BE(8); left > 0; left--) {
    const offset = cursor.at;
    const first = cursor.byte();
    const code = (first >> 4) & 0x07;
    const type = TYPES[code];
    if (!type) throw malformed();
    const size = (first & 0x0f) + (first >= 0x80 ? cursor.size() * 16 : 0);
    limits.inflate(size);
    if (type === "delta") {
      const base =
        code === OFFSET_DELTA ? offset - cursor.distance() : pack.toString("hex", cursor.skip(20), cursor.at);
      yield { type, offset, base, data: await inflateNext(cursor, size) };
    } else {
      yield { type, offset, data: await inflateNext(cursor, size) };
    }
  }
}

async function inflateNext(cursor: Cursor, size: number): Promise<Buffer> {
  // No real compressor doubles its input, but endless empty blocks would keep zlib busy for no output.
  const input = cursor.bytes.subarray(cursor.at, cursor.at + 2 * size + 256);
  const options = { info: true, maxOutputLength: size + 1, chunkSize: size + 64 };
  try {
    const result: unknown =
      size > MAX_SYNC_BYTES ? await inflateAsync(input, options) : inflateSync(input, options);
    const { buffer, engine } = result as Inflated;
    cursor.skip(engine.bytesWritten);
    if (buffer.length === size) return buffer;
  } catch {
    // zlib's reasons would mean nothing on a card.
  }
  throw malformed();
}
