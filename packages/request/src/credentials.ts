/** What stands in place of a secret. */
export const MASK = "[redacted]";

const PLACEHOLDER = /openshell:resolve:env:|OPENSHELL-RESOLVE-ENV-/;

/**
 * Shapes that are almost always a secret. Runs are
 * bounded or end the match, so that no text costs more than its length.
 */
const TOKENS = [
  /gh[pousr]_[A-Za-z\d]{20}\w*/,
  /github_pat_\w{20}\w*/,
  /npm_[A-Za-z\d]{30}\w*/,
  /hf_[A-Za-z\d]{30}\w*/,
  /[sr]k_(?:live|test)_[A-Za-z\d]{16}\w*/,
  /whsec_[A-Za-z\d]{20}\w*/,
  /glpat-[\w-]{20}[\w-]*/,
  /nvapi-[\w-]{30}[\w-]*/,
  /pypi-AgE[\w-]{30}[\w-]*/,
  /xox[abeprs]-\d[\w-]{9}[\w-]*/,
  /sk-(?<![A-Za-z\d]sk-)(?:(?:ant|proj|svcacct|admin|or)-[\w-]{20}|[A-Za-z\d]{32})[\w-]*/,
  /A[KS]IA(?<![A-Z\d]{5})[A-Z\d]{16}(?![A-Za-z\d])/,
  /AIza(?<![A-Za-z\d+/]{5})[\w-]{35}(?![\w-])/,
  /eyJ(?<![\w-]{4})[\w-]{8}[\w-]*\.eyJ[\w-]*\.[\w-]*/,
  // Only lines of base64 are taken with the header, or it could hide any text from the approver.
  /-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:(?:\s|\\[nr]){1,8}(?:[A-Za-z\d+/=]{16,4096}|[A-Za-z\d+/=]{1,15}(?=(?:\s|\\[nr]){1,8}-----END)|(?:Proc-Type|DEK-Info): [\w,-]{1,64})){0,200}/,
];

const TOKEN = new RegExp(TOKENS.map(({ source }) => source).join("|"), "g");
const URL_PASSWORD = /(:\/\/[^\s/:@]{0,256}:)[^\s/]{1,256}(?=@)/g;

/** Shapes that are secret only by what precedes them: worth masking, too loose to stop a request. */
const LABELLED = [
  URL_PASSWORD,
  /([?&;](?:[\w-]{0,40}[_-])?(?:sig|signature|token|secret|password|passwd|pwd|key|apikey|auth|credential|jwt)=)[^\s&#"'\\]+/gi,
  /(\b(?:Bearer|Basic|[Aa]uthorization: token) )(?=[\w.~+/-]{0,64}[\d=])[\w.~+/=-]{16}[\w.~+/=-]*/g,
  /((?<![a-z])(?:password|passwd|secret|token|(?:api|access|secret|private)[_-]?key)(?:=["']?|\\?["']?: ?\\?["']))[\w.~+/=!@#%^*-]{6}[\w.~+/=!@#%^*-]*/gi,
  /(hooks\.slack\.com\/services\/\w{1,20}\/\w{1,20}\/|discord\.com\/api\/webhooks\/\d{1,24}\/|\/bot\d{6,12}:)[\w-]+/g,
];

export function holdsPlaceholder(text: string): boolean {
  return PLACEHOLDER.test(text);
}

/**
 * Does the text hold a well-known kind of token, a private key, a URL's password or an OpenShell
 * placeholder? A secret that is encoded, split or of no known shape is not found.
 *
 * @example holdsCredential("see https://bot:hunter2@example.com") // true
 */
export function holdsCredential(text: string): boolean {
  return text.search(TOKEN) >= 0 || text.search(URL_PASSWORD) >= 0 || holdsPlaceholder(text);
}

/**
 * Replaces what `holdsCredential` finds, and values labelled as secrets. A placeholder stays: it is
 * no secret, and the approver should see it.
 *
 * @example maskCredentials("https://example.com/f?sig=abc") // "https://example.com/f?sig=[redacted]"
 */
export function maskCredentials(text: string): string {
  return LABELLED.reduce((masked, shape) => masked.replace(shape, `$1${MASK}`), text.replace(TOKEN, MASK));
}
