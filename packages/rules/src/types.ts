import type { Action, Effect } from "@oked-openshell/classifier";
import type { CanonicalRequest } from "@oked-openshell/request";

/** An effect whose `tier`, `source`, `bestCase` and `worstCase` take the rules into account. */
export interface RuledEffect extends Effect {
  /** The rule that chose the tier. */
  readonly rule: string | null;
}

/** An action after the rules. The top-level values are those of its riskiest effect. */
export interface Ruling extends Action {
  readonly rule: string | null;
  readonly effects: readonly RuledEffect[];
}

export interface RuleSet {
  apply(request: CanonicalRequest, action: Action): Ruling;
}
