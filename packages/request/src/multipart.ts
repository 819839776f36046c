import { createHash } from "node:crypto";
import { sha256 } from "./bytes.ts";
import { encodingOf, headerValue } from "./headers.ts";
import { MAX_FIELDS } from "./limits.ts";
import { type ParsedBody, type Reading, Unreadable } from "./reading.ts";
import type { Header, Part } from "./types.ts";

export interface MultipartSplitter {
  add(chunk: Buffer): void;
  /** Undefined unless every parser would find the same parts. */
  end(): { readonly offsets: readonly number[]; readonly digest: string } | undefined;
}

export const MULTIPART_DIGEST = "multipart:";

/** One boundary and no other parameter but a charset, so that no server can pick another. */
const CONTENT_TYPE =
  /^(multipart\/[\w-]+(?:; *charset=[\w-]+)?); *boundary=(?:([\w'+.=/-]{1,70})|"([\w'()+,./:=?-]{1,70})")(; *charset=[\w-]+)?$/i;
const CRLF = Buffer.from("\r\n");
/** Of one part's headers. A file name is at most 255 bytes, or three times that when encoded. */
const MAX_PART_HEAD_BYTES = 2048;

export function boundaryOf(headers: readonly Header[]): string | undefined {
  const match = CONTENT_TYPE.exec(headerValue(headers, "content-type"));
  return encodingOf(headers) === "" ? (match?.[2] ?? match?.[3]) : undefined;
}

export function withoutBoundary(contentType: string): string {
  return contentType.trim().replace(CONTENT_TYPE, "$1$4");
}

/**
 * Finds the delimiters of a body as it streams, and hashes all that lies between them with where
 * they stood. The boundary may appear nowhere else, and nothing may come before or after the parts.
 */
export function createMultipartSplitter(boundary: string): MultipartSplitter {
  const delimiter = Buffer.from(`--${boundary}`);
  const hash = createHash("sha256");
  const offsets: number[] = [];
  /** The unhashed tail, after two hashed bytes that show whether it starts a line. */
  let held: Buffer = CRLF;
  let heldOffset = -CRLF.length;
  let state: "open" | "closed" | "unclear" = "open";

  function add(chunk: Buffer): void {
    if (state === "unclear") return;
    const bytes = Buffer.concat([held, chunk]);
    // A delimiter is judged only once the two bytes after it are here.
    const undecided = bytes.length - delimiter.length - 1;
    let from = CRLF.length;
    for (
      let at = bytes.indexOf(delimiter, from);
      at >= 0 && at < undecided;
      at = bytes.indexOf(delimiter, from)
    ) {
      const end = at + delimiter.length;
      const after = bytes.toString("latin1", end, end + 2);
      const isClear = state === "open" && bytes.toString("latin1", at - 2, at) === "\r\n";
      if (!isClear || (after !== "\r\n" && after !== "--") || offsets.length > MAX_FIELDS) {
        state = "unclear";
        return;
      }
      if (after === "--") state = "closed";
      offsets.push(heldOffset + at);
      hash.update(bytes.subarray(from, at));
      from = end;
    }
    const hashed = Math.max(from, undecided);
    hash.update(bytes.subarray(from, hashed));
    held = Buffer.from(bytes.subarray(hashed - CRLF.length));
    heldOffset += hashed - CRLF.length;
  }

  function end(): ReturnType<MultipartSplitter["end"]> {
    const tail = held.toString("latin1", CRLF.length);
    const tailLength = heldOffset + held.length - (offsets.at(-1) ?? 0) - delimiter.length;
    if (state !== "closed" || offsets[0] !== 0 || tailLength !== tail.length) return undefined;
    if (tail !== "--" && tail !== "--\r\n") return undefined;
    const positions = offsets.map((offset, index) => offset - index * delimiter.length);
    return { offsets, digest: MULTIPART_DIGEST + sha256(`${positions.join()}\n${hash.digest("hex")}`) };
  }

  return { add, end };
}

export function parseMultipart(bytes: Buffer, boundary: string, reading: Reading): ParsedBody {
  const splitter = createMultipartSplitter(boundary);
  splitter.add(bytes);
  const split = splitter.end();
  if (!split) throw new Unreadable(`The multipart body is malformed, or has more than ${MAX_FIELDS} parts.`);
  const parts = split.offsets.slice(1).map((end, index) => {
    const start = (split.offsets[index] ?? 0) + `--${boundary}`.length;
    return toPart(bytes.subarray(start, end - CRLF.length), reading);
  });
  const fields = parts.filter(({ name, filename }) => filename === undefined && !/^$|\[]$/.test(name));
  if (new Set(fields.map(({ name }) => name)).size < fields.length) {
    reading.ambiguities.add("A multipart field appears twice, and a server may take either value.");
  }
  return {
    content: { type: "multipart", parts },
    parameters: parts.map(({ name, data }) => [name, String.fromCharCode(...data.subarray(0, 64))]),
    stableDigest: () => split.digest,
  };
}

function toPart(bytes: Buffer, reading: Reading): Part {
  const headEnd = bytes.subarray(0, MAX_PART_HEAD_BYTES).indexOf("\r\n\r\n");
  if (headEnd < 0) throw new Unreadable("A part of the multipart body has no end to its headers.");
  const head = bytes.toString("utf8", 0, headEnd);
  const [disposition = "", ...repeats] = head.match(/^content-disposition:.*/gim) ?? [];
  const plain =
    /^[^:]+: *[\w-]+(?:; *name=(?:"([^"\\]*)"|([\w.-]+)))?(?:; *filename=(?:"([^"]*)"|([\w.-]+))(?:; *filename\*=[^;]*)?)?$/i.exec(
      disposition,
    );
  const isEncoded = /^content-transfer-encoding: *(?! |binary|[78]bit)/im.test(head);
  if ((disposition !== "" && !plain) || repeats.length > 0 || isEncoded) {
    reading.ambiguities.add("A part of the multipart body has headers that servers read differently.");
  }
  return {
    name: plain?.[1] ?? plain?.[2] ?? "",
    filename: plain?.[3] ?? plain?.[4],
    data: bytes.subarray(headEnd + 2 * CRLF.length),
  };
}
