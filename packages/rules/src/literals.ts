/** One escape, one character class, one repeat count, or one character. */
const TOKEN = /\\.|\[(?:\\.|[^\]\\])*\]|\{\d*,?\d*\}|./gs;
/** Syntax that would need a real parser: `\x41`, `\pL`, `\Q`, `[[:alpha:]]`, `[]a]` and `(?i)*`. */
const INTRICATE = /\\(?![bdsw])[a-z\d]|\[:|\[\^?\]|\(\?[\w-]*\)[*?{]/i;

/**
 * Runs of lower-case ASCII that every match of a pattern contains, whatever its letter case.
 * It may find fewer than there are, or none.
 */
export function requiredLiterals(pattern: string): string[] {
  if (INTRICATE.test(pattern) || !isAscii(pattern)) return [];
  const runs: string[] = [];
  let run = "";
  let depth = 0;
  for (const [token] of pattern.toLowerCase().matchAll(TOKEN)) {
    if (token === "|" && depth === 0) return [];
    if (depth === 0 && /^(?:\\[^a-z\d]|[^\\()[\]{}.*+?^$|])$/.test(token)) {
      run += token.slice(-1);
      continue;
    }
    if (token === "(") depth++;
    if (token === ")") depth--;
    runs.push(/^[*+?{]/.test(token) ? run.slice(0, -1) : run);
    run = "";
  }
  return [...runs, run].filter(Boolean);
}

export function isAscii(text: string): boolean {
  return !/[\u0080-\uffff]/.test(text);
}
