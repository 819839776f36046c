import type { Header } from "./types.ts";

export function withLowerCaseNames(headers: readonly Header[]): readonly Header[] {
  if (headers.every(({ name }) => name === name.toLowerCase())) return headers;
  return headers.map(({ name, value }) => ({ name: name.toLowerCase(), value }));
}

/** Repeats are joined as HTTP joins them, so that a repeated header never reads as a clean one. */
export function headerValue(headers: readonly Header[], name: string): string {
  let joined: string | undefined;
  for (const header of headers) {
    if (header.name === name) joined = joined === undefined ? header.value : `${joined}, ${header.value}`;
  }
  return joined?.trim() ?? "";
}

export function mediaTypeOf(headers: readonly Header[]): string {
  const contentType = headerValue(headers, "content-type");
  const end = contentType.indexOf(";");
  return (end < 0 ? contentType : contentType.slice(0, end).trimEnd()).toLowerCase();
}

/** The empty string for a body that is not compressed. */
export function encodingOf(headers: readonly Header[]): string {
  const encoding = headerValue(headers, "content-encoding").toLowerCase();
  return encoding === "identity" ? "" : encoding;
}
