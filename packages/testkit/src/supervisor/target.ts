const MAX_PATH_BYTES = 4096;
const ENCODED_SLASH = /%2f/i;
const NEEDS_ESCAPE = /[^A-Za-z0-9\-._~!$&'()*+,=:@/]/g;

const isDots = (segment: string): boolean => segment === "." || segment === "..";
const escape = (byte: string): string => `%${Buffer.from(byte, "latin1").toString("hex").toUpperCase()}`;
const unescape = (_: string, digits: string): string => Buffer.from(digits, "hex").toString("latin1");

/** The path that the middleware is shown and that goes upstream. Undefined for one that OpenShell rejects. */
export function canonicalPath(raw: string, allowEncodedSlash: boolean): string | undefined {
  const isMalformed = /^[^/]|[^!-~]|#|%(?![0-9a-f]{2})|%[01]|%7f/i.test(raw) || raw.length > MAX_PATH_BYTES;
  if (isMalformed || (!allowEncodedSlash && ENCODED_SLASH.test(raw))) return undefined;

  const kept: string[] = [];
  let last = "";
  for (const sent of raw.split("/")) {
    // From here on, a slash inside a segment is an encoded one.
    last = sent.replace(/%([0-9a-f]{2})/gi, unescape).replace(/;.*/s, "");
    if (last.includes("/") && last.split("/").some(isDots)) return undefined;
    if (last === ".." && kept.pop() === undefined) return undefined;
    if (last && !isDots(last)) kept.push(last.replace(NEEDS_ESCAPE, escape).replaceAll("/", "%2F"));
  }
  return `/${kept.join("/")}${kept.length > 0 && (last === "" || isDots(last)) ? "/" : ""}`;
}

export function isValidQuery(query: string): boolean {
  try {
    decodeURIComponent(query);
    return !/[^!-~]|#/.test(query);
  } catch {
    return false;
  }
}
