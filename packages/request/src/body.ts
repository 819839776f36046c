import { isAscii } from "node:buffer";
import { asBuffer, toText } from "./bytes.ts";
import { decompress } from "./compression.ts";
import { baseName, fieldsInsideJson, parseForm } from "./form.ts";
import { encodingOf, headerValue, mediaTypeOf } from "./headers.ts";
import { entriesOf, isJsonObject, parseJson } from "./json.ts";
import { MAX_BODY_BYTES } from "./limits.ts";
import { parseMcp } from "./mcp.ts";
import { boundaryOf, parseMultipart } from "./multipart.ts";
import { parsePush } from "./push.ts";
import { type ParsedBody, type Reading, Unreadable } from "./reading.ts";
import { takesRawBody } from "./route.ts";
import type { RawRequest, Route } from "./types.ts";

const FORM = "application/x-www-form-urlencoded";
const STARTS_AS_JSON = /^(?:\xef\xbb\xbf)?\s*(?:[[{]|$)/;
const STARTS_AS_FORM = /^[\w.%+[\]-]{1,200}=/;
const SNIFFED_BYTES = 256;

/** The part of a body that we read. `size` is undefined while more is to come. */
interface Shown {
  readonly bytes: Buffer;
  readonly size: number | undefined;
}

/** Parses a body as its route demands, or throws `Unreadable`. GraphQL is left as its JSON. */
export function parseBody(request: RawRequest, route: Route, reading: Reading): ParsedBody {
  const { body, headers } = request;
  if (body === "unseen") return { content: { type: "unseen" } };
  const start = asBuffer(body instanceof Uint8Array ? body : body.start);
  const size = body instanceof Uint8Array ? body.length : body.whole?.size;
  if (size === 0) return { content: { type: "empty" } };
  const sent: Shown = {
    bytes: start.length > MAX_BODY_BYTES ? start.subarray(0, MAX_BODY_BYTES) : start,
    size,
  };

  const boundary = takesMultipart(route) && isWhole(sent) ? boundaryOf(headers) : undefined;
  if (boundary !== undefined && sent.bytes.toString("latin1", 0, 2) === "--") {
    return parseMultipart(sent.bytes, boundary, reading);
  }
  if (takesRawBody(request, route)) return asBytes(sent);

  const shown = decoded(sent, encodingOf(headers));
  if (route.protocol === "git" && route.service === "receive-pack") {
    const push = parsePush(shown.bytes, isWhole(shown), reading);
    return stableIf(mediaTypeOf(headers) === "application/x-git-receive-pack-request", push, reading);
  }
  return parseText(shown, request, route, reading);
}

export function takesMultipart({ protocol }: Route): boolean {
  return protocol === "http" || protocol === "github-rest" || protocol === "github-web";
}

function isWhole({ bytes, size }: Shown): boolean {
  return bytes.length === size;
}

function asBytes({ bytes, size }: Shown): ParsedBody {
  return { content: { type: "bytes", start: bytes, size } };
}

function stableIf(isItsMediaType: boolean, parsed: ParsedBody, reading: Reading): ParsedBody {
  return isItsMediaType && reading.ambiguities.size === 0 ? parsed : { ...parsed, stableDigest: undefined };
}

function decoded(sent: Shown, encoding: string): Shown {
  if (encoding === "") return sent;
  if (!isWhole(sent)) throw tooLong();
  // A server that ignores the header would read the JSON.
  if (/^\s*\{\s*"/.test(opening(sent)))
    throw new Unreadable("The body is labelled as compressed, but looks like JSON.");
  const bytes = decompress(sent.bytes, encoding);
  return { bytes, size: bytes.length };
}

function opening({ bytes }: Shown): string {
  return bytes.toString("latin1", 0, SNIFFED_BYTES);
}

function parseText(shown: Shown, request: RawRequest, route: Route, reading: Reading): ParsedBody {
  const mediaType = mediaTypeOf(request.headers);
  const syntax = syntaxOf(shown, mediaType, route);
  if (syntax === undefined) {
    if (mediaType.startsWith("multipart/") && isWhole(shown))
      throw new Unreadable("The multipart body is malformed.");
    return asBytes(shown);
  }
  if (!isWhole(shown)) throw tooLong();

  const text = textOf(shown.bytes, headerValue(request.headers, "content-type"), reading);
  const parsed =
    route.protocol === "mcp"
      ? stableIf(mediaType === "application/json", parseMcp(text, reading), reading)
      : parseFields(text, syntax === "form", reading);
  const mayBeForm = syntax === "json" && (mediaType === FORM || mediaType === "");
  const alsoAsForm = mayBeForm ? fieldsInsideJson(text, reading) : [];
  if (alsoAsForm.length === 0) return parsed;

  // Only GitHub is known to prefer the JSON. Elsewhere any field of the form may be the one that counts.
  const names = new Set(parsed.parameters?.map(([name]) => name));
  const trustsLabel = route.protocol === "http" && mediaType === FORM;
  if (trustsLabel || alsoAsForm.some(([name]) => names.has(baseName(name)))) {
    reading.ambiguities.add("The body reads one way as JSON and another way as a form.");
  }
  return { ...parsed, parameters: [...(parsed.parameters ?? []), ...alsoAsForm] };
}

/** The first bytes count before the label, as GitHub reads JSON under any Content-Type. */
function syntaxOf(shown: Shown, mediaType: string, { protocol }: Route): "json" | "form" | undefined {
  const start = opening(shown);
  if (STARTS_AS_FORM.test(start)) return "form";
  const takesOnlyJson = protocol !== "http" && protocol !== "github-web";
  if (takesOnlyJson || STARTS_AS_JSON.test(start) || mediaType.endsWith("json")) return "json";
  return mediaType === FORM && shown.bytes.includes("=") ? "form" : undefined;
}

function parseFields(text: string, isForm: boolean, reading: Reading): ParsedBody {
  const content = isForm
    ? ({ type: "form", value: parseForm(text, reading) } as const)
    : ({ type: "json", value: parseJson(text, reading).value } as const);
  return { content, parameters: isJsonObject(content.value) ? entriesOf(content.value) : [] };
}

function textOf(bytes: Buffer, contentType: string, reading: Reading): string {
  for (const [, charset = ""] of contentType.matchAll(/charset\s*=\s*"?([^\s";,]*)/gi)) {
    const agrees =
      /^utf-?8$/i.test(charset) || (/^(?:us-ascii|iso-8859-1)$/i.test(charset) && isAscii(bytes));
    if (!agrees) reading.ambiguities.add("The body is labelled with a character set other than UTF-8.");
  }
  const text = toText(bytes);
  if (!text.startsWith("\ufeff")) return text;
  reading.ambiguities.add("The body starts with a byte order mark, which not every server skips.");
  return text.slice(1);
}

function tooLong(): Unreadable {
  return new Unreadable(`The body is longer than the ${MAX_BODY_BYTES / 1024 / 1024} MiB that we read.`);
}
