import { closest, distance } from "fastest-levenshtein";

/** The known word that `word` is probably a slip for. */
export function suggest(word: string, known: readonly string[]): string | undefined {
  if (known.length === 0) return undefined;
  const typed = word.trim().toLowerCase();
  const nearest = closest(typed, known);
  if (distance(typed, nearest) <= Math.max(2, nearest.length / 4)) return nearest;
  return typed.length > 2 ? known.find((candidate) => candidate.includes(typed)) : undefined;
}
