import type { Tier } from "./types.ts";

/** From the lowest to the highest. */
export const TIERS = ["safe", "warning", "review", "high_stakes"] as const satisfies readonly Tier[];

const RANK: Readonly<Record<Tier, number>> = { safe: 0, warning: 1, review: 2, high_stakes: 3 };

export function isAbove(tier: Tier, other: Tier): boolean {
  return RANK[tier] > RANK[other];
}

export function higherTier(a: Tier, b: Tier): Tier {
  return isAbove(b, a) ? b : a;
}

export function needsPerson(tier: Tier): boolean {
  return isAbove(tier, "warning");
}
