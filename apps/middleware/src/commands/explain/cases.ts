import { isAbove, needsPerson } from "@oked-openshell/classifier";
import { readCases, toRequest } from "./cases-file.ts";
import type { Judge } from "./judge.ts";
import { decidedBy } from "./report.ts";

export interface CaseResult {
  readonly line: number;
  readonly name: string;
  readonly tier: string;
  readonly operation: string;
  readonly rule: string | null;
  /** Empty when the case holds. */
  readonly misses: readonly string[];
}

/** Judges each line of a JSON Lines file. Nothing is judged unless every line is well formed. */
export function checkCases(file: string, judge: Judge): CaseResult[] {
  return readCases(file).map((item) => {
    const { ruling } = judge(toRequest(item));
    const { tier, operation, kind, rule, effects } = ruling;
    const { expect } = item;
    const names = effects.flatMap((effect) =>
      effect.operation === operation ? [operation, ...effect.aliases] : [],
    );
    const actualTier = `${tier}, decided by ${decidedBy(ruling)}`;
    const misses = [
      expect.tier && expect.tier !== tier && `expected ${expect.tier}, got ${actualTier}`,
      expect.atLeast &&
        isAbove(expect.atLeast, tier) &&
        `expected at least ${expect.atLeast}, got ${actualTier}`,
      expect.needsPerson === !needsPerson(tier) &&
        `expected needsPerson ${expect.needsPerson}, got ${actualTier}`,
      expect.operation &&
        !names.some((name) => name.toLowerCase() === expect.operation?.toLowerCase()) &&
        `expected operation ${expect.operation}, got ${operation}`,
      expect.kind && expect.kind !== kind && `expected kind ${expect.kind}, got ${kind}`,
      expect.rule !== undefined && expect.rule !== rule && `expected rule ${expect.rule}, got ${rule}`,
    ].filter((miss) => typeof miss === "string");
    return {
      line: item.line,
      name: item.name ?? `${item.method} ${item.path}`,
      tier,
      operation,
      rule,
      misses,
    };
  });
}
