import { type Action, isAbove } from "@oked-openshell/classifier";
import { decide, type Hit } from "./decide.ts";
import type { Subject } from "./fields.ts";
import { FULLY, type Match, NOT } from "./match.ts";
import { type Matcher, matchersOf } from "./matchers.ts";
import { createRuleIndex } from "./rule-index.ts";
import type { Rule } from "./schema.ts";
import type { RuledEffect, RuleSet, Ruling } from "./types.ts";

/**
 * Compiles rules once, to be applied to each classified request. It throws on a bad pattern, and
 * otherwise trusts its input: check what an operator wrote with `ruleSchema`.
 *
 * @example
 * const rules = compileRules([{ name: "no-deletes", kind: "delete", tier: "high_stakes" }]);
 * rules.apply(request, action).rule; // "no-deletes"
 */
export function compileRules(rules: readonly Rule[]): RuleSet {
  const compiled = rules.map((rule) => ({ rule, matchers: matchersOf(rule) }));
  const candidatesFor = createRuleIndex(compiled.map(({ matchers }) => matchers));

  function hitsOn(subject: Subject): Hit[] {
    const hits: Hit[] = [];
    for (const position of candidatesFor(subject)) {
      const candidate = compiled[position];
      const match = candidate ? matchAll(candidate.matchers, subject) : NOT;
      if (candidate && match !== NOT) hits.push({ rule: candidate.rule, match });
    }
    return hits;
  }

  return {
    apply(request, action) {
      const effects = action.effects.map((effect) => {
        const hits = rules.length > 0 ? hitsOn({ request, effect }) : [];
        return hits.length > 0 ? decide(effect, hits) : { ...effect, rule: null };
      });
      return toRuling(action, effects);
    },
  };
}

function matchAll(matchers: readonly Matcher[], subject: Subject): Match {
  let weakest: Match = FULLY;
  for (const matcher of matchers) {
    const match = matcher.match(subject);
    if (match === NOT) return NOT;
    if (match < weakest) weakest = match;
  }
  return weakest;
}

function toRuling({ needs }: Action, effects: readonly RuledEffect[]): Ruling {
  const lead = effects.reduce((riskiest, effect) => (outranks(effect, riskiest) ? effect : riskiest));
  const { tier, operation, kind, resource, summary, source, rule } = lead;
  return { tier, operation, kind, resource, summary, source, rule, effects, needs };
}

/** In a tie the log names the rule, since an operator will ask whether it was used. */
function outranks(effect: RuledEffect, other: RuledEffect): boolean {
  if (effect.tier !== other.tier) return isAbove(effect.tier, other.tier);
  return effect.rule !== null && other.rule === null;
}
