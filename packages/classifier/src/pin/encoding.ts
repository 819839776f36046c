import {
  brotliCompressSync,
  brotliDecompressSync,
  constants,
  deflateSync,
  gzipSync,
  unzipSync,
} from "node:zlib";
import { type CanonicalRequest, MAX_BODY_BYTES } from "@oked-openshell/request";

/** Brotli's default quality would take seconds on a long body. */
const QUICK = { params: { [constants.BROTLI_PARAM_QUALITY]: 1 } };

/** Edits a body's text. We cannot change its headers, so a compressed one is compressed again. */
export function editBody({ headers, body }: CanonicalRequest, edit: (text: string) => string): Uint8Array {
  if (!(body instanceof Uint8Array)) throw new Error("The whole body is not at hand.");
  const label = headers.find(({ name }) => name === "content-encoding")?.value ?? "";
  const encoding = label.trim().toLowerCase();
  if (encoding === "" || encoding === "identity") return Buffer.from(edit(Buffer.from(body).toString()));

  const decompress = encoding === "br" ? brotliDecompressSync : unzipSync;
  const text = edit(decompress(body, { maxOutputLength: MAX_BODY_BYTES }).toString());
  if (encoding === "br") return brotliCompressSync(text, QUICK);
  return encoding === "deflate" ? deflateSync(text) : gzipSync(text);
}
