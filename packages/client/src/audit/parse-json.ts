const utf8 = new TextDecoder();

/**
 * Undefined for what is too long, is not JSON, or has two members of one name. The signature would cover
 * only the last of those, while a person or another program might read the first.
 */
export function parseJson(bytes: Uint8Array, maxBytes: number): unknown {
  if (bytes.length > maxBytes) return undefined;
  try {
    const text = utf8.decode(bytes);
    const value: unknown = JSON.parse(text);
    return countMembers(text) === countMembers(JSON.stringify(value)) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** In valid JSON, each member has one colon outside strings. */
function countMembers(json: string): number {
  let count = 0;
  let isInString = false;
  for (let at = 0; at < json.length; at++) {
    const char = json[at];
    if (char === "\\") at++;
    else if (char === '"') isInString = !isInString;
    else if (char === ":" && !isInString) count++;
  }
  return count;
}
