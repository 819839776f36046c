import type { Kind, Tier } from "./types.ts";

const DELETING = new Set(["delete", "drop", "remove", "destroy", "purge", "wipe", "truncate"]);
const GRAVE = new Set(["revoke", "transfer", "merge"]);

/** Judges a mutation or tool that we do not know by the words of its name. It never lets one pass. */
export function guessFromName(name: string): { readonly kind: Kind; readonly tier: Tier } {
  // `DBDrop` parts before its last capital, and `DROPtable` after it, so both ways count.
  const words = [/[A-Z]?[a-z]+|[A-Z](?:[A-Z](?![a-z]))*/g, /[A-Z]+|[a-z]+/g, /[a-z]+/gi]
    .flatMap((word) => name.match(word) ?? [])
    .map((word) => word.toLowerCase());
  if (words.some((word) => DELETING.has(word))) return { kind: "delete", tier: "high_stakes" };
  return { kind: "write", tier: words.some((word) => GRAVE.has(word)) ? "high_stakes" : "review" };
}
