import { asBuffer } from "./bytes.ts";

/** What stands in place of a secret. */
export const MASK = "[redacted]";

const PLACEHOLDERS = ["openshell:resolve:env:", "OPENSHELL-RESOLVE-ENV-"];

/** Only lines of base64 are taken with a key's header, or it could hide any text from the approver. */
const KEY_LINES =
  /(?:(?:\s|\\[nr]){1,8}(?:[A-Za-z\d+/=]{16,4096}|[A-Za-z\d+/=]{1,15}(?=(?:\s|\\[nr]){1,8}-----END)|(?:Proc-Type|DEK-Info): [\w,-]{1,64})){0,200}/;

/**
 * Shapes that are almost always a secret: a start that ends in `_`, `-`, `I` or `J`, and the rest.
 * No run can fail and be tried again from inside itself, so no text costs more than its length.
 */
const TOKENS: readonly (readonly [start: RegExp, rest: RegExp])[] = [
  [/gh[pousr]_/, /[A-Za-z\d]{20}\w*/],
  [/github_pat_/, /\w{20}\w*/],
  [/(?:npm|hf)_/, /[A-Za-z\d]{30}\w*/],
  [/(?:[sr]k_live|[sr]k_test|whsec)_/, /[A-Za-z\d]{16}\w*/],
  [/(?:glpat|nvapi)-/, /[\w-]{20}[\w-]*/],
  [/pypi-/, /AgE[\w-]{30}[\w-]*/],
  [/xox[abeprs]-/, /\d[\w-]{9}[\w-]*/],
  [/(?<![A-Za-z\d])sk-/, /(?:(?:ant|proj|svcacct|admin|or)-[\w-]{20}|[A-Za-z\d]{32})[\w-]*/],
  [/(?<![A-Z\d])A[KS]I/, /A[A-Z\d]{16}(?![A-Za-z\d])/],
  [/\bAI/, /za[\w-]{35}(?![\w-])/],
  [/(?<![\w-])eyJ/, /[\w-]{8}[\w-]*\.eyJ[\w-]*\.[\w-]*/],
  [/-----BEGIN [A-Z ]{0,20}PRI/, new RegExp(`VATE KEY(?: BLOCK)?-----${KEY_LINES.source}`)],
];

const TOKEN = new RegExp(TOKENS.map(([start, rest]) => start.source + rest.source).join("|"), "g");
/** Looking back from a few rare characters is ten times as fast as trying every shape everywhere. */
const TOKEN_START = new RegExp(`[-_IJ](?<=${TOKENS.map(([start]) => start.source).join("|")})`);
const AWS_SECRET_LABEL = String.raw`(?:secret_access_key|SECRET_ACCESS_KEY)["' ]{0,2}[=:]["' ]{0,2}`;
const URL_PASSWORD = /(:\/\/[^\s/:@]{0,256}:)[^\s/?#]{1,256}(?=@)/g;

/** What a reader is meant to fill in: `$TOKEN`, `${TOKEN}`, `<password>`, `***`. */
const STAND_IN = String.raw`(?:\$[A-Z_]{1,64}|\$?\{[\w.{}]{1,64}\}|<[\w-]{1,64}>|\*{1,64}|password)@`;
/** Secrets that have no prefix of their own, where the label and the length together leave no doubt. */
const SURELY_LABELLED = [
  String.raw`:\/\/[^\s/:@]{0,256}:(?!${STAND_IN})[^\s/?#]{1,256}@`,
  String.raw`uthorization: (?:Bearer|Basic|token) (?=[\w.~+/-]{0,64}\d)[\w.~+/=-]{24}`,
  String.raw`${AWS_SECRET_LABEL}[A-Za-z\d+/]{40}`,
  String.raw`[?&]sig=[\w%+/]{32}`,
  String.raw`hooks\.slack\.com\/services\/\w{1,20}\/\w{1,20}\/\w{20}`,
].map((source) => new RegExp(source));

/** Shapes that are secret only by what precedes them: worth masking, too loose to stop a request. */
const LABELLED = [
  URL_PASSWORD,
  new RegExp(String.raw`(${AWS_SECRET_LABEL})[A-Za-z\d+/]{40}`, "g"),
  /([?&;](?:[\w-]{0,40}[_-])?(?:sig|signature|token|secret|password|passwd|pwd|key|apikey|auth|credential|jwt)=)[^\s&#"'\\]+/gi,
  /(\b(?:Bearer|Basic|[Aa]uthorization: token) )(?=[\w.~+/-]{0,64}[\d=])[\w.~+/=-]{16}[\w.~+/=-]*/g,
  /((?<![a-z])(?:password|passwd|secret|token|(?:api|access|secret|private)[_-]?key)(?:=["']?|\\?["']?: ?\\?["']))[\w.~+/=!@#%^*:-]{6}[\w.~+/=!@#%^*:-]*/gi,
  /(hooks\.slack\.com\/services\/\w{1,20}\/\w{1,20}\/|discord\.com\/api\/webhooks\/\d{1,24}\/|\/bot\d{6,12}:)[\w-]+/g,
];

/** Does it hold a mark that OpenShell would replace with a real credential? Nothing is decoded. */
export function holdsPlaceholder(text: string | Uint8Array): boolean {
  const searched = typeof text === "string" ? text : asBuffer(text);
  // A search is quick where its first character is rare, and a file's base64 has no `:` or `-` at all.
  const holds = (mark: string): boolean =>
    searched.includes(mark.slice("openshell".length)) && searched.includes(mark);
  return text.length > 0 && PLACEHOLDERS.some(holds);
}

/**
 * Does the text hold a well-known kind of token, a private key, a URL's password or signature, or an OpenShell
 * placeholder? A secret that is encoded, split or of no known shape is not found.
 *
 * @example holdsCredential("see https://bot:hunter2@example.com") // true
 */
export function holdsCredential(text: string): boolean {
  if (TOKEN_START.test(text) && text.search(TOKEN) >= 0) return true;
  return SURELY_LABELLED.some((shape) => shape.test(text)) || holdsPlaceholder(text);
}

/**
 * Replaces what `holdsCredential` finds, and values labelled as secrets. A placeholder stays: it is
 * no secret, and the approver should see it.
 *
 * @example maskCredentials("https://example.com/f?sig=abc") // "https://example.com/f?sig=[redacted]"
 */
export function maskCredentials(text: string): string {
  return LABELLED.reduce((masked, shape) => masked.replace(shape, maskValue), text.replace(TOKEN, MASK));
}

function maskValue(match: string, label: string): string {
  return holdsPlaceholder(match) ? match : label + MASK;
}
