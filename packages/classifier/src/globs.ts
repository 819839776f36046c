/**
 * Compiles names in which `*` is any text, slashes and dots included. Nothing else is special, and
 * matching never backtracks.
 *
 * @example compileGlobs(["release/*"], { ignoreCase: false })("release/9") // true
 */
export function compileGlobs(
  patterns: readonly string[],
  { ignoreCase }: { readonly ignoreCase: boolean },
): (text: string) => boolean {
  const fold = (text: string): string => (ignoreCase ? text.toLowerCase() : text);
  const names = new Set(patterns.filter((pattern) => !pattern.includes("*")).map(fold));
  const globs = patterns.filter((pattern) => pattern.includes("*")).map((glob) => fold(glob).split("*"));
  return (text) => {
    const folded = fold(text);
    return names.has(folded) || globs.some((pieces) => holdsInOrder(folded, pieces));
  };
}

/** The earliest place of each piece leaves the most room for the rest, so no other need be tried. */
function holdsInOrder(text: string, pieces: readonly string[]): boolean {
  const [first = "", last = ""] = [pieces[0], pieces.at(-1)];
  if (!text.startsWith(first) || !text.endsWith(last)) return false;
  let end = first.length;
  for (const piece of pieces.slice(1, -1)) {
    const start = text.indexOf(piece, end);
    if (start < 0) return false;
    end = start + piece.length;
  }
  return end <= text.length - last.length;
}
