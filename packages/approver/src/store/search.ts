// The history's index. We make the terms ourselves, so that a filter or the start of a word is one term,
// and a page is read straight from that term's list of receipts, however long the history is.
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
      const words = wordsOf([text], LIMITS.searchWords).map((word) => `"${wordTerm(word)}"`);
      // One query for each group, since the index cannot skip ahead through an OR. Nor can it skip to a
      // bound that is not an integer, which a JavaScript number is not.
      const found = (scope ?? [undefined]).flatMap((group) =>
        database.all<{ rowid: number }>(
          "SELECT rowid FROM search WHERE search MATCH :match AND rowid < :before ORDER BY rowid DESC LIMIT :limit",
          {
            match: [...words, filterTerm(group, decision, tier)].join(" AND "),
            before: BigInt(before),
            limit,
          },
        ),
      );
      return found
        .map(({ rowid }) => rowid)
        .sort((a, b) => b - a)
        .slice(0, limit);
    },
  };
}
