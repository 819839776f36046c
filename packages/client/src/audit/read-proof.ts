import { unzipSync } from "fflate";
import { firstProblem, keyListSchema, type ReceiptKey } from "../formats.ts";
import { parseJson } from "./parse-json.ts";
import { HEADS_ENTRY, KEYS_ENTRY, RECEIPTS_ENTRY } from "./write-bundle.ts";

/** Of a file, and of a bundle's receipts once inflated: about 900,000 receipts. */
export const MAX_PROOF_BYTES = 2 ** 30;
/** Of one line, a key list or a list of heads. A receipt is about 1 KiB. */
const MAX_ITEM_BYTES = 2 ** 20;
/** Of a file that is one JSON value, which must be parsed whole. */
const MAX_JSON_BYTES = 2 ** 28;
/** Digests and signatures do not compress, so real receipts shrink about fivefold. */
const MAX_INFLATION = 100;

export interface Item {
  readonly where: string;
  /** Undefined if it is not JSON that can be read only one way. */
  readonly value: unknown;
}

export interface Proof {
  readonly isBundle: boolean;
  /** Receipts and chain heads, parsed as they are reached. */
  readonly items: Iterable<Item>;
  readonly keys: readonly ReceiptKey[];
}

/** Tells a bundle, a JSON value and JSON Lines apart by content. Throws if the file is none of them. */
export function readProof(file: Uint8Array): Proof {
  if (file[0] === 0x50 && file[1] === 0x4b) return readBundle(file);
  return { isBundle: false, items: looseItems(file), keys: [] };
}

/**
 * Reads `{ "keys": [...] }`, as a service publishes it, and throws an error that says what is wrong with
 * anything else. Whose keys they are is not checked.
 *
 * @example const keys = parseKeyList(await readFile("keys.json"));
 */
export function parseKeyList(file: Uint8Array): ReceiptKey[] {
  const json = parseJson(file, MAX_ITEM_BYTES);
  if (json === undefined) throw new Error("The key list is not JSON in UTF-8, of at most 1 MiB.");
  const parsed = keyListSchema.safeParse(json);
  if (!parsed.success)
    throw new Error(`The key list is not { "keys": [...] } (${firstProblem(parsed.error)}).`);
  return parsed.data.keys;
}

function readBundle(file: Uint8Array): Proof {
  const entries = unzip(file);
  const entry = (name: string): Uint8Array => {
    const bytes = entries[name];
    if (!bytes) throw new Error(`The zip has no ${name} at its root.`);
    return bytes;
  };
  const [receipts, heads] = [entry(RECEIPTS_ENTRY), entry(HEADS_ENTRY)];
  function* items(): Generator<Item> {
    yield* lines(receipts, `${RECEIPTS_ENTRY}, line`);
    yield* members(parseJson(heads, MAX_ITEM_BYTES), HEADS_ENTRY);
  }
  return { isBundle: true, items: items(), keys: parseKeyList(entry(KEYS_ENTRY)) };
}

/** fflate stops inflating at an entry's declared size, so to bound that is to bound the work. */
function unzip(file: Uint8Array): Record<string, Uint8Array> {
  const maxBytes = Math.min(MAX_PROOF_BYTES, MAX_ITEM_BYTES + file.length * MAX_INFLATION);
  const seen = new Set<string>();
  try {
    return unzipSync(file, {
      filter({ name, originalSize }) {
        if (![RECEIPTS_ENTRY, KEYS_ENTRY, HEADS_ENTRY].includes(name)) return false;
        // Another program might show the other copy.
        if (seen.has(name)) throw new Error(`it holds ${name} twice`);
        if (originalSize > maxBytes) throw new Error(`${name} would inflate to over ${maxBytes} bytes`);
        seen.add(name);
        return true;
      },
    });
  } catch (error) {
    throw new Error(`The zip cannot be read: ${(error as Error).message}.`);
  }
}

function looseItems(file: Uint8Array): Iterable<Item> {
  const whole = parseJson(file, MAX_JSON_BYTES);
  if (whole !== undefined) return members(whole, "the file");
  const [first, second] = lines(file, "line");
  if (first && !(first.value instanceof Object) && !(second?.value instanceof Object)) {
    throw new Error(
      "It is not a zip, JSON Lines, or JSON in UTF-8 of at most 256 MiB with no name repeated.",
    );
  }
  return lines(file, "line");
}

function members(json: unknown, where: string): Item[] {
  if (!Array.isArray(json)) return [{ where, value: json }];
  return json.map((value: unknown, index) => ({ where: `${where}, item ${index + 1}`, value }));
}

function* lines(bytes: Uint8Array, label: string): Generator<Item> {
  let number = 1;
  for (let start = 0; start < bytes.length; start++) {
    const byte = bytes[start] ?? 0;
    if (byte === 0x0a) number++;
    if (byte === 0x0a || byte === 0x0d || byte === 0x20 || byte === 0x09) continue;
    const newline = bytes.indexOf(0x0a, start);
    const end = newline < 0 ? bytes.length : newline;
    yield { where: `${label} ${number}`, value: parseJson(bytes.subarray(start, end), MAX_ITEM_BYTES) };
    start = end - 1;
  }
}
