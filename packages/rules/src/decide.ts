import { type Effect, higherTier, isAbove, type Tier } from "@oked-openshell/classifier";
import { FULLY, type Match, PENDING } from "./match.ts";
import type { Rule } from "./schema.ts";
import type { RuledEffect } from "./types.ts";

export interface Hit {
  readonly rule: Rule;
  readonly match: Match;
}

/** Gives an effect its tier from the rules that hold for it, in the order of the config. */
export function decide(effect: Effect, hits: readonly Hit[]): RuledEffect {
  // Only a rule that holds fully replaces the catalog's tier. Any other can only add to the result.
  const replacing = highest(hits.filter(({ match }) => match === FULLY));
  const top = highest(hits);
  const chosen = top && isAbove(top.rule.tier, replacing?.rule.tier ?? effect.tier) ? top : replacing;
  const tier = higherTier(chosen?.rule.tier ?? effect.tier, effect.floor);

  const pending = hits.filter(({ match }) => match === PENDING).map(({ rule }) => rule.tier);
  const settled = highest(hits.filter(({ match }) => match !== PENDING))?.rule.tier ?? "safe";
  const lowestOpen = replacing ? "safe" : pending.reduce(lowerTier, effect.bestCase);
  const bestCase = higherTier(higherTier(lowestOpen, settled), effect.floor);
  const worstCase = replacing ? tier : higherTier(tier, effect.worstCase);

  const decided = { ...effect, tier, bestCase, worstCase };
  if (!chosen) return { ...decided, rule: null };
  const { name } = chosen.rule;
  const note = noteOn(chosen, tier);
  return { ...decided, rule: name, source: "rule", notes: note ? [...effect.notes, note] : effect.notes };
}

function noteOn({ rule, match }: Hit, tier: Tier): string | undefined {
  if (rule.tier !== tier) return `Rule ${rule.name} would let this pass, but no rule may lower this request.`;
  return match === PENDING
    ? `Rule ${rule.name} applies because a fact that it checks is not known.`
    : undefined;
}

/** Of equal tiers, the surest match wins, and then the first. */
function highest(hits: readonly Hit[]): Hit | undefined {
  let best: Hit | undefined;
  for (const hit of hits) {
    const isTie = hit.rule.tier === best?.rule.tier;
    if (!best || (isTie ? hit.match > best.match : isAbove(hit.rule.tier, best.rule.tier))) best = hit;
  }
  return best;
}

function lowerTier(a: Tier, b: Tier): Tier {
  return isAbove(a, b) ? b : a;
}
