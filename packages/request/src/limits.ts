/** OpenShell's own cap on a buffered body. It also caps what a compressed body may grow to. */
export const MAX_BODY_BYTES = 4 * 1024 * 1024;

/** Nesting of JSON and of GraphQL. Real requests stay under 20, and later code may recurse freely. */
export const MAX_DEPTH = 64;

/** JSON costs by the value, not by the byte. This admits a git tree of about 6,000 files. */
export const MAX_JSON_VALUES = 30_000;

/** V8 copies and hashes each key, at several times the cost of a value. That tree has about 100 KiB of them. */
export const MAX_KEY_TEXT = 256 * 1024;

/** Each new name costs several times as much as a repeated one. A gist has one for each file. */
export const MAX_KEY_NAMES = 5000;

/** A model writes a tool's arguments, and each is also case-folded and sorted, at three times the cost. */
export const MAX_MCP_VALUES = 10_000;

/** Several times the digits of any 256-bit integer. */
export const MAX_NUMBER_LENGTH = 400;

/** Decoding a form costs about ten times as much a byte as parsing JSON. */
export const MAX_FORM_LENGTH = 512 * 1024;

/** Fields of a form, or parts of a multipart body. */
export const MAX_FIELDS = 1000;

/** Room for GitHub's longest comment written inline. Files belong in variables, which do not count. */
export const MAX_GRAPHQL_LENGTH = 256 * 1024;

/** gh's longest query has about 600 tokens. */
export const MAX_GRAPHQL_TOKENS = 30_000;

/** Root fields and fragment spreads of all the operations that would run. */
export const MAX_GRAPHQL_SELECTIONS = 2000;

/** The arguments with every variable written out, so that one value used again and again adds up. */
export const MAX_GRAPHQL_EXPANSION = 2 * MAX_BODY_BYTES;

/** Members of a GraphQL or JSON-RPC batch. */
export const MAX_BATCH = 1000;

/** Ref commands, shallow lines and push options. This admits `git push --tags` of an old project. */
export const MAX_PUSH_LINES = 5000;
