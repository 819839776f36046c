import { setImmediate as nextTurn } from "node:timers/promises";
import { Zip, ZipDeflate } from "fflate";
import type { ChainHead, ReceiptKey } from "../formats.ts";

export const RECEIPTS_ENTRY = "receipts.jsonl";
export const KEYS_ENTRY = "keys.json";
export const HEADS_ENTRY = "chain-head.json";

/** Without zip64, which OKed's verifier does not read, a size must fit in 32 bits. */
const MAX_ENTRY_BYTES = 2 ** 32 - 2;
/** This much is compressed between turns of the event loop. */
const BATCH_CHARS = 64 * 1024;

export interface BundleContents {
  /** Each receipt's envelope as one line of JSON, in order. It is read lazily, as the zip is. */
  readonly receipts: Iterable<string> | AsyncIterable<string>;
  readonly keys: readonly ReceiptKey[];
  /** One for each chain. */
  readonly heads: readonly ChainHead[];
}

/**
 * The zip that `oked-openshell verify` and OKed's verifier read, as a stream. Its contents are not checked.
 *
 * @example await writeFile("receipts.zip", writeBundle({ receipts, keys, heads }));
 */
export function writeBundle(contents: BundleContents): ReadableStream<Uint8Array> {
  return ReadableStream.from(zipChunks(contents));
}

async function* zipChunks({ receipts, keys, heads }: BundleContents): AsyncGenerator<Uint8Array> {
  const ready: Uint8Array[] = [];
  const zip = new Zip((error, chunk) => {
    if (error) throw error;
    ready.push(chunk);
  });
  const add = (name: string): ZipDeflate => {
    const entry = new ZipDeflate(name, { level: 1 });
    zip.add(entry);
    return entry;
  };

  add(KEYS_ENTRY).push(Buffer.from(`${JSON.stringify({ keys }, null, 2)}\n`), true);
  add(HEADS_ENTRY).push(Buffer.from(`${JSON.stringify(heads, null, 2)}\n`), true);

  const lines = add(RECEIPTS_ENTRY);
  let batch = "";
  const flush = (last: boolean): void => {
    lines.push(Buffer.from(batch), last);
    batch = "";
    if (lines.size > MAX_ENTRY_BYTES)
      throw new RangeError("A bundle cannot hold more than 4 GiB of receipts.");
  };
  for await (const receipt of receipts) {
    batch += `${receipt}\n`;
    if (batch.length < BATCH_CHARS) continue;
    flush(false);
    yield* ready.splice(0);
    await nextTurn();
  }
  flush(true);
  zip.end();
  yield* ready;
}
