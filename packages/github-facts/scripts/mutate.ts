import { readEntries } from "../src/git/entries.ts";
import { createPackLimits } from "../src/git/limits.ts";
import { type Draft, sizeBytes, TYPE_CODES } from "./write-pack.ts";

/** A whole number from 0 up to, but not including, `limit`. */
export type Random = (limit: number) => number;

const EDGES = [
  0,
  1,
  15,
  16,
  127,
  128,
  0xffff,
  0x10000,
  0x10001,
  2 ** 21,
  2 ** 21 + 1,
  2 ** 31,
  2 ** 32,
  2 ** 53,
];
const SEPARATORS = ["\0", "\n", "\n\n", " ", "/", "\x80", "\xff".repeat(8), "\x90\x01"];
const LINES = ["tree ", "parent ", `parent ${"a".repeat(40)}\n`];
const TREE_ENTRIES = ["40000 .GitHub", "120000 .github"].map((entry) => `${entry}\0${"x".repeat(20)}`);
const TOKENS = [...SEPARATORS, ...LINES, ...TREE_ENTRIES].map((token) => Buffer.from(token, "latin1"));

export function createRandom(seed: number): Random {
  let state = seed;
  return (limit) => {
    state = (state + 0x9e3779b9) | 0;
    let mixed = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
    mixed = Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97);
    return Math.floor((((mixed ^ (mixed >>> 15)) >>> 0) / 2 ** 32) * limit);
  };
}

export function pick<T>(random: Random, choices: readonly T[]): T {
  return choices[random(choices.length)] as T;
}

export function mutateBytes(random: Random, bytes: Buffer): Buffer {
  // Headers come first, and are where most of the parsing is.
  const at = random(random(3) ? bytes.length + 1 : Math.min(bytes.length, 24));
  const splice = (dropped: number, added: Uint8Array): Buffer =>
    Buffer.concat([bytes.subarray(0, at), added, bytes.subarray(at + dropped)]);
  return pick(random, [
    () => splice(1, Buffer.of((bytes[at] ?? 0) ^ (1 << random(8)))),
    () => splice(1, Buffer.of(random(256))),
    () => splice(random(2), pick(random, TOKENS)),
    () => splice(random(3), Buffer.from(sizeBytes(pick(random, EDGES)))),
    () => splice(1 + random(40), Buffer.of()),
    () => splice(0, bytes.subarray(random(bytes.length)).subarray(0, 1 + random(80))),
    () => bytes.subarray(0, at),
  ])();
}

/** Changes a pack beneath its compression, where a change to its bytes would hardly ever reach. */
export function mutateDrafts(random: Random, drafts: Draft[]): void {
  const index = random(drafts.length);
  const draft = drafts[index];
  if (!draft) return;
  const change = (fields: Partial<Draft>): unknown => (drafts[index] = { ...draft, ...fields });
  if (random(2)) return void change({ data: mutateBytes(random, draft.data) });
  pick(random, [
    () => change({ code: random(8) }),
    () => change({ claimedSize: random(2) ? pick(random, EDGES) : draft.data.length + 1 }),
    () => change({ code: TYPE_CODES.offsetDelta, base: random(drafts.length) }),
    () => change({ data: pick(random, drafts).data }),
    () => change({ data: Buffer.alloc(random(150_000), draft.data.length ? draft.data : 0) }),
    () => drafts.splice(index, 1),
    () => drafts.splice(random(drafts.length), 0, draft),
  ])();
}

export async function draftsOf(pack: Buffer): Promise<Draft[]> {
  const offsets: number[] = [];
  const drafts: Draft[] = [];
  for await (const entry of readEntries(pack, createPackLimits({ held: 0 }))) {
    const { offset, data } = entry;
    offsets.push(offset);
    if (entry.type !== "delta") drafts.push({ code: TYPE_CODES[entry.type], data });
    else if (typeof entry.base === "string")
      drafts.push({ code: TYPE_CODES.refDelta, data, base: entry.base });
    else drafts.push({ code: TYPE_CODES.offsetDelta, data, base: offsets.indexOf(entry.base) });
  }
  return drafts;
}
