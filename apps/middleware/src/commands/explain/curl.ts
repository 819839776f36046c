import { readFile } from "node:fs/promises";
import { basename } from "node:path";
import { buffer } from "node:stream/consumers";
import type { RequestInput } from "@oked-openshell/classifier";
import { causeOf, UsageError } from "../../errors.ts";

export interface DataFlag {
  readonly flag:
    | "data"
    | "data-raw"
    | "data-binary"
    | "data-ascii"
    | "data-urlencode"
    | "form"
    | "form-string";
  readonly value: string;
}

export interface CurlFlags {
  readonly request?: string;
  readonly header?: readonly string[];
  readonly pieces: readonly DataFlag[];
  readonly uploadFile?: string;
  readonly get?: boolean;
  readonly head?: boolean;
}

interface Body {
  readonly method: string;
  readonly bytes: Buffer;
  readonly contentType?: string;
}

const TOKEN = /^[\w!#$%&'*+.^`|~-]+$/;

/** The request that curl would send for these flags. */
export async function fromCurl(address: string, flags: CurlFlags): Promise<RequestInput> {
  const url = toUrl(address);
  let body = await bodyOf(flags);
  if (flags.get && body) {
    url.search = [url.search.slice(1), body.bytes.toString()].filter(Boolean).join("&");
    body = undefined;
  }
  if (flags.uploadFile && url.pathname.endsWith("/")) url.pathname += basename(flags.uploadFile);
  const method = flags.request ?? (flags.head ? "HEAD" : (body?.method ?? "GET"));
  if (!TOKEN.test(method)) throw new UsageError(`"${method}" is not an HTTP method.`);

  const headers = (await Promise.all((flags.header ?? []).map(headerLines))).flat().map(toHeader);
  const hasType = headers.some(([name]) => name === "content-type");
  if (body?.contentType && !hasType) headers.push(["content-type", body.contentType]);
  // In curl, a header with nothing after its colon is left out.
  return {
    method,
    url,
    headers: headers.filter(([, value]) => value !== ""),
    body: body?.bytes ?? Buffer.alloc(0),
  };
}

function toUrl(address: string): URL {
  const url = URL.parse(address.includes("://") || address.startsWith("/") ? address : `https://${address}`);
  if (url?.protocol === "https:" || url?.protocol === "http:") return url;
  throw new UsageError("The URL must be an http or https one, such as https://api.github.com/user.");
}

async function headerLines(value: string): Promise<string[]> {
  if (!value.startsWith("@")) return [value];
  return new TextDecoder()
    .decode(await read(value.slice(1)))
    .split("\n")
    .filter((line) => line.trim());
}

function toHeader(line: string, index: number): [string, string] {
  const [, name = "", value = ""] = /^([^:;]*)(?::(.*)|;)$/s.exec(line.trim()) ?? [];
  // The line is not repeated, as it may hold a token.
  if (!TOKEN.test(name)) throw new UsageError(`Header ${index + 1} must be written as 'Name: value'.`);
  return [name.toLowerCase(), value.trim()];
}

async function bodyOf({ pieces, uploadFile, get }: CurlFlags): Promise<Body | undefined> {
  const { form, data } = Object.groupBy(pieces, ({ flag }) => (flag.startsWith("form") ? "form" : "data"));
  if ([form, data ?? (get || undefined), uploadFile].filter((given) => given !== undefined).length > 1) {
    throw new UsageError("Give the body one way only: with -d (and -G), with -F or with -T.");
  }
  if (uploadFile !== undefined) return { method: "PUT", bytes: await read(uploadFile) };
  if (form) return multipart(form);
  if (!data) return undefined;
  const parts = await Promise.all(data.map(dataOf));
  const bytes = Buffer.concat(
    parts.flatMap((part, index) => (index > 0 ? [Buffer.from("&"), part] : [part])),
  );
  return { method: "POST", bytes, contentType: "application/x-www-form-urlencoded" };
}

async function dataOf({ flag, value }: DataFlag): Promise<Buffer> {
  if (flag === "data-urlencode") return urlEncoded(value);
  if (flag === "data-raw" || !value.startsWith("@")) return Buffer.from(value);
  const bytes = await read(value.slice(1));
  return flag === "data-binary"
    ? bytes
    : Buffer.from(bytes.toString("latin1").replace(/[\r\n]/g, ""), "latin1");
}

async function urlEncoded(value: string): Promise<Buffer> {
  const [, name = "", sign, rest = value] =
    /^([^=]*)(=)(.*)$/s.exec(value) ?? /^([^@]*)(@)(.*)$/s.exec(value) ?? [];
  const text = sign === "@" ? (await read(rest)).toString() : rest;
  return Buffer.from((name && `${name}=`) + encodeURIComponent(text));
}

async function multipart(fields: readonly DataFlag[]): Promise<Body> {
  const form = new FormData();
  for (const { flag, value: field } of fields) {
    const [, name, value = ""] = /^([^=]+)=(.*)$/s.exec(field) ?? [];
    if (name === undefined) throw new UsageError("A -F field must be written as name=value or name=@file.");
    const [, sign, path = ""] = (flag === "form" && /^([@<])([^;]*)/.exec(value)) || [];
    const filename = /;filename=([^;]*)/.exec(value)?.[1] ?? basename(path);
    if (sign === "@") form.append(name, new Blob([await read(path)]), filename);
    else form.append(name, sign ? (await read(path)).toString() : value);
  }
  const encoded = new Response(form);
  const contentType = encoded.headers.get("content-type") ?? "";
  return { method: "POST", bytes: Buffer.from(await encoded.arrayBuffer()), contentType };
}

async function read(path: string): Promise<Buffer<ArrayBuffer>> {
  try {
    return await (path === "-" ? buffer(process.stdin) : readFile(path));
  } catch (error) {
    throw new UsageError(`Cannot read ${path}: ${causeOf(error)}.`);
  }
}
