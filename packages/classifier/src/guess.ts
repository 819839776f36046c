import type { Kind, Tier } from "./types.ts";

const DELETING = new Set(["delete", "drop", "remove", "destroy", "purge", "wipe", "truncate"]);
const GRAVE = new Set(["revoke", "transfer", "merge"]);
/** Twice what MCP allows a tool's name. A longer one is not read, so it may say anything. */
const MAX_NAME_LENGTH = 256;

/** Judges a mutation or tool that we do not know by the words of its name. It never lets one pass. */
export function guessFromName(name: string): { readonly kind: Kind; readonly tier: Tier } {
  if (name.length > MAX_NAME_LENGTH) return { kind: "unknown", tier: "high_stakes" };
  // `DBDrop` parts before its last capital, and `DROPtable` after it, so both ways count.
  const words = [/[A-Z]?[a-z]+|[A-Z](?:[A-Z](?![a-z]))*/g, /[A-Z]+|[a-z]+/g, /[a-z]+/gi]
    .flatMap((word) => name.match(word) ?? [])
    .map((word) => word.toLowerCase());
  if (words.some((word) => DELETING.has(word))) return { kind: "delete", tier: "high_stakes" };
  return { kind: "write", tier: words.some((word) => GRAVE.has(word)) ? "high_stakes" : "review" };
}
