import { brotliDecompressSync, gunzipSync, inflateSync, type ZlibOptions } from "node:zlib";
import { MAX_BODY_BYTES } from "./limits.ts";
import { pastLimit, Unreadable } from "./reading.ts";

/** What zlib returns under `info`, which its types do not say. */
interface Decoded {
  readonly buffer: Buffer;
  readonly engine: { readonly bytesWritten: number };
}

const DECODERS = new Map<string, (bytes: Buffer, options: ZlibOptions) => unknown>([
  ["gzip", gunzipSync],
  ["x-gzip", gunzipSync],
  ["deflate", inflateSync],
  ["br", brotliDecompressSync],
]);

export function decompress(bytes: Buffer, encoding: string): Buffer {
  const { buffer, engine } = decode(bytes, encoding);
  // Servers disagree on whether what follows the first stream is part of the body.
  const isOneStream =
    engine.bytesWritten === bytes.length &&
    (!encoding.endsWith("gzip") || bytes.readUInt32LE(bytes.length - 4) === buffer.length);
  if (!isOneStream) throw new Unreadable("The compressed body has more data after its end.");
  return buffer;
}

function decode(bytes: Buffer, encoding: string): Decoded {
  const decoder = DECODERS.get(encoding);
  if (!decoder) throw new Unreadable("The body is compressed in a way that we do not read.");
  try {
    return decoder(bytes, { info: true, maxOutputLength: MAX_BODY_BYTES, chunkSize: 65_536 }) as Decoded;
  } catch (error) {
    if (error instanceof RangeError) throw pastLimit(MAX_BODY_BYTES, "bytes once decompressed");
    throw new Unreadable("The compressed body is damaged.");
  }
}
