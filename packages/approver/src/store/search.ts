// The history's index. We make the terms ourselves, so that a filter or the start of a word is one term,
// and a page is read straight from that term's list of receipts, however long the history is. Only common terms
// that seldom meet cost more as it grows, since their lists are walked side by side until the page is full.
import { hash } from "node:crypto";
import type { Decision } from "@oked-openshell/client";
import { LIMITS } from "../limits.ts";
import type { Tier } from "../surface.ts";
import type { SettledCase } from "./approvals.ts";
import type { Database } from "./database.ts";
import type { Scope } from "./people.ts";

export interface SearchQuery {
  readonly scope: Scope;
  readonly text?: string | undefined;
  readonly decision?: Decision | undefined;
  readonly tier?: Tier | undefined;
  /** Only receipts before this position. */
  readonly before?: number | undefined;
}

export interface Search {
  add(position: number, settled: SettledCase): void;
  /** Positions, newest first. */
  find(query: SearchQuery, limit: number): number[];
}

function wordsOf(texts: readonly (string | null | undefined)[], limit: number): string[] {
  const plain = texts.join(" ").normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  const words = (plain.match(/[\p{L}\p{N}]+/gu) ?? []).map((word) => word.slice(0, LIMITS.wordChars));
  return [...new Set(words)].slice(0, limit);
}

function startsOf(word: string): string[] {
  return Array.from({ length: word.length }, (_, index) => word.slice(0, index + 1));
}

/** The first letter of a term gives its kind, so no word on a card can pass for a group. */
const wordTerm = (word: string): string => `w${word.toWellFormed()}`;

/** Undefined stands for any. */
function filterTerm(
  group: string | undefined,
  decision: string | undefined,
  tier: string | undefined,
): string {
  return `f${hash("sha256", JSON.stringify([group, decision, tier])).slice(0, 24)}`;
}

function termsOf({ approval, question }: SettledCase): string[] {
  const { id, group, tier, card, outcome } = approval;
  const texts = [
    outcome.decidedBy,
    card.sandbox,
    card.target,
    question.action,
    card.title,
    question.description,
  ];
  const ids = [id, outcome.receiptId, question.fields["RequestHash"]];
  const words = [
    ...wordsOf(texts, LIMITS.indexedWords).flatMap(startsOf),
    ...wordsOf(ids, LIMITS.indexedWords),
  ];
  const filters = [group, undefined].flatMap((anyGroup) =>
    [outcome.decision, undefined].flatMap((decision) =>
      [tier, undefined].map((anyTier) => filterTerm(anyGroup, decision, anyTier)),
    ),
  );
  return [...words.map(wordTerm), ...filters];
}

export function createSearch(database: Database): Search {
  return {
    add(position, settled) {
      const terms = termsOf(settled).join(" ");
      database.run("INSERT INTO search (rowid, terms) VALUES (:position, :terms)", {
        position: BigInt(position),
        terms,
      });
    },

    find({ scope, text, decision, tier, before = Number.MAX_SAFE_INTEGER }, limit) {
      if (scope?.length === 0) return [];
      const words = wordsOf([text], LIMITS.searchWords).map((word) => `"${wordTerm(word)}"`);
      const filters = (scope ?? [undefined]).map((group) => filterTerm(group, decision, tier));
      const found = database.all<{ rowid: number }>(
        "SELECT rowid FROM search WHERE search MATCH :match AND rowid < :before ORDER BY rowid DESC LIMIT :limit",
        // The index cannot skip to a bound that is not an integer, which a JavaScript number is not.
        { match: [...words, `(${filters.join(" OR ")})`].join(" AND "), before: BigInt(before), limit },
      );
      return found.map(({ rowid }) => rowid);
    },
  };
}
