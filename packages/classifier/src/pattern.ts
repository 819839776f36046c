import { RE2JS } from "re2js";

export interface Pattern {
  /** Is there a match anywhere in the text? */
  test(text: string): boolean;
}

/**
 * Compiles a regular expression that runs in linear time (RE2). It is unanchored and case-sensitive
 * unless it says otherwise, and throws a `SyntaxError` that names the fault.
 *
 * @example compilePattern("^/repos/acme/").test("/repos/acme/web") // true
 */
export function compilePattern(source: string): Pattern {
  try {
    const compiled = RE2JS.compile(RE2JS.translateRegExp(source));
    return { test: (text) => compiled.test(text) };
  } catch (cause) {
    throw new SyntaxError(faultOf(source, cause), { cause });
  }
}

function faultOf(source: string, cause: unknown): string {
  const syntax = source.replaceAll(/\\[^1-9k]/g, "");
  if (/\(\?<?[=!]/.test(syntax)) return "lookaround is not supported, as patterns run in linear time";
  if (/\\[1-9k]/.test(syntax)) return "back-references are not supported, as patterns run in linear time";
  const reason = cause instanceof Error ? cause.message.replace("error parsing regexp: ", "") : String(cause);
  return `not a valid pattern: ${reason}`;
}
