import { canonicalize, type CanonicalRequest, type PartialBody, type RequestHead } from "../src/index.ts";

export function head(method: string, url: string, headers: Record<string, string> = {}): RequestHead {
  const [, host = "", path = "", query = ""] = /^([^/]+)([^?]*)\??(.*)$/s.exec(url) ?? [];
  const list = Object.entries(headers).map(([name, value]) => ({ name, value }));
  return { method, scheme: "https", host, port: 443, path, query, headers: list };
}

/** `url` has no scheme, and is not normalised. */
export function read(
  method: string,
  url: string,
  body: string | Uint8Array | PartialBody = "",
  headers?: Record<string, string>,
): CanonicalRequest {
  const bytes = typeof body === "string" && body !== "unseen" ? Buffer.from(body) : body;
  return canonicalize({ ...head(method, url, headers), body: bytes });
}

export function pkt(line: string): string {
  return (Buffer.byteLength(line) + 4).toString(16).padStart(4, "0") + line;
}

export function multipart(boundary: string, ...parts: [disposition: string, data: string][]): string {
  const pieces = parts.map(
    ([rest, data]) => `--${boundary}\r\nContent-Disposition: form-data; ${rest}\r\n\r\n${data}\r\n`,
  );
  return `${pieces.join("")}--${boundary}--\r\n`;
}
