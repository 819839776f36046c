import { MASK, maskCredentials } from "@oked-openshell/request";

const SECRET_WORDS = new Set(
  "apikey auth authorization bearer card cookie credential credentials cvc cvv encrypted jwt key otp pass passphrase passwd password passwords pwd secret secrets sig signature ssn token tokens".split(
    " ",
  ),
);
/** `secret_name` and `secret_scanning.status` say which secret, or what happens to it. */
const ABOUT_A_SECRET = new Set("count id ids name names scope scopes status title type".split(" "));
/** A setting or a public key. Hiding it would hide the point of the request. */
const PUBLIC_VALUE =
  /^(?:read|write|admin|none|enabled|disabled|true|false|null|)$|^(?:ssh-(?:rsa|ed25519)|ecdsa-sha2-\w+) /;
const MAX_KEY_LENGTH = 200;

/** Whole words count, so `api_key` and `accessToken` name a secret while `author` and `keyboard` do not. */
export function isSecret(keys: readonly string[], value: string): boolean {
  const words = keys
    .flatMap((key) => key.slice(-MAX_KEY_LENGTH).match(/[A-Z]+(?![a-z])|[A-Z]?[a-z]+/g) ?? [])
    .map((word) => word.toLowerCase());
  if (ABOUT_A_SECRET.has(words.at(-1) ?? "") || PUBLIC_VALUE.test(value)) return false;
  return words.some((word) => SECRET_WORDS.has(word));
}

/** The name before a value in JSON, GraphQL, a query or a form. */
const PAIR =
  /(?<![\w.%-])([\w.%-]{1,64})(?:\\?"?\s{0,8}:\s{0,8}(?:\\?"((?:[^"\\]|\\[^"]){1,4096})|(\d+))|=([^\s&"]+))/g;

/** Masks by key and by shape in text that was not parsed. */
export function maskPairs(text: string): string {
  return maskCredentials(text).replace(PAIR, (pair, key: string, ...values: (string | undefined)[]) => {
    const value = values[0] ?? values[1] ?? values[2] ?? "";
    return isSecret([key], value) ? pair.slice(0, -value.length) + MASK : pair;
  });
}
