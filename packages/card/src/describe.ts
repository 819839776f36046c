import type { Effect } from "@oked-openshell/classifier";
import { leavesOf, nameOf } from "./leaves.ts";
import { LIMITS } from "./limits.ts";
import { line, listing } from "./text.ts";

export interface EffectDescription {
  readonly operation: string;
  readonly aliases: readonly string[];
  readonly resource: string | null;
  readonly summary: string;
  /** The names that a rule can use, without their values. */
  readonly fields: readonly string[];
}

/**
 * The names of one effect, masked, escaped and bounded as on a card, and so fit to print.
 *
 * @example describeEffect(action.effects[0]).summary // "Merge PR #42 in acme/web"
 */
export function describeEffect({
  operation,
  aliases,
  resource,
  summary,
  scope,
  fields,
}: Effect): EffectDescription {
  const leaves = leavesOf({ ...scope, ...fields });
  return {
    operation: line(operation, LIMITS.operation),
    aliases: aliases.map((alias) => line(alias, LIMITS.operation)),
    resource: resource === null ? null : line(resource, LIMITS.resource),
    summary: line(summary, LIMITS.description),
    fields: listing(leaves, nameOf, { ...LIMITS.fieldNames, noun: "field" }),
  };
}
