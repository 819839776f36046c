import { deflateSync } from "node:zlib";

export const TYPE_CODES = { commit: 1, tree: 2, blob: 3, tag: 4, offsetDelta: 6, refDelta: 7 } as const;

/** An entry as it is to be written, true or not. */
export interface Draft {
  code: number;
  data: Buffer;
  /** The index of another entry, or an object id. */
  base?: number | string;
  claimedSize?: number;
}

export function sizeBytes(size: number): number[] {
  return size < 128 ? [size] : [0x80 | (size % 128), ...sizeBytes(Math.floor(size / 128))];
}

function distanceBytes(distance: number, last = 0): number[] {
  const higher = distance < 128 ? [] : distanceBytes(Math.floor(distance / 128) - 1, 0x80);
  return [...higher, last | (distance % 128)];
}

/** Writes packs that git would not. It leaves out the checksum. */
export function writePack(drafts: readonly Draft[], level = 1): Buffer {
  const header = Buffer.from("PACK\0\0\0\x02\0\0\0\0");
  header.writeUInt32BE(drafts.length, 8);
  const offsets: number[] = [];
  let offset = header.length;
  const entries = drafts.map(({ code, data, base, claimedSize = data.length }) => {
    offsets.push(offset);
    const first = (code << 4) | (claimedSize % 16);
    const head = claimedSize < 16 ? [first] : [0x80 | first, ...sizeBytes(Math.floor(claimedSize / 16))];
    if (typeof base === "number") head.push(...distanceBytes(offset - (offsets[base] ?? 0)));
    if (typeof base === "string") head.push(...Buffer.from(base, "hex"));
    const entry = Buffer.concat([Buffer.from(head), deflateSync(data, { level })]);
    offset += entry.length;
    return entry;
  });
  return Buffer.concat([header, ...entries]);
}
