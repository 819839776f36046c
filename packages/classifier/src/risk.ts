import { higherTier } from "./tiers.ts";
import type { Tier } from "./types.ts";

/** An effect's tier as its reasons add up. A reason can only raise it. */
export class Risk {
  tier: Tier;
  bestCase: Tier;
  worstCase: Tier;
  readonly notes: string[] = [];

  constructor(tier: Tier) {
    this.tier = this.bestCase = this.worstCase = tier;
  }

  raise(tier: Tier, note?: string): void {
    this.expect(tier, [tier], note);
  }

  /** A reason that waits on a fact: `tier` holds for now, and the fact may make it any of `outcomes`. */
  expect(tier: Tier, outcomes: readonly Tier[], note?: string): void {
    const lowest = outcomes.reduce((a, b) => (higherTier(a, b) === a ? b : a), tier);
    this.tier = higherTier(this.tier, tier);
    this.bestCase = higherTier(this.bestCase, lowest);
    this.worstCase = [tier, ...outcomes].reduce(higherTier, this.worstCase);
    if (note !== undefined) this.note(note);
  }

  note(sentence: string): void {
    if (!this.notes.includes(sentence)) this.notes.push(sentence);
  }
}
