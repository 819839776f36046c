import { setImmediate as nextTurn } from "node:timers/promises";
import * as z from "zod";
import { tierSchema } from "../api/submission.ts";
import { visibleLine } from "../card.ts";
import { LIMITS } from "../limits.ts";
import { type Case, isSettled } from "../store/approvals.ts";
import type { Store } from "../store/index.ts";
import { covers } from "../store/people.ts";
import type { Person, SettledApproval } from "../surface.ts";

export const filterSchema = z.object({
  text: z.string().optional(),
  decision: z.enum(["approved", "denied", "timed_out"]).optional(),
  tier: tierSchema.optional(),
  group: z.string().optional(),
  before: z.coerce.number().int().optional(),
});

export interface HistoryPage {
  /** Newest first. `fault` is null for a receipt that has just been verified. */
  readonly rows: readonly (SettledApproval & { readonly fault: string | null })[];
  /** The `before` of the next page. */
  readonly next: number | null;
}

export async function historyPage(
  { approvals, ledger, search }: Store,
  { groups }: Person,
  { group, ...filter }: z.infer<typeof filterSchema>,
): Promise<HistoryPage> {
  const scope = group === undefined ? groups : [group].filter((name) => covers(groups, name));
  const found = search.find({ ...filter, scope }, LIMITS.historyRows + 1);
  const positions = found.slice(0, LIMITS.historyRows);
  const rows = [];
  for (const settled of positions.flatMap((position) => approvals.settledAt(position) ?? [])) {
    rows.push({ ...settled.approval, fault: ledger.faultOf(settled) });
    // A page of signatures would otherwise hold up a gate in this process.
    await nextTurn();
  }
  return { rows, next: found.length > positions.length ? (positions.at(-1) ?? null) : null };
}

/** All that a person can open about one approval. */
export function detailsOf({ approvals, ledger }: Store, found: Case): object {
  return {
    ...found.approval,
    action: visibleLine(found.question.action),
    description: visibleLine(found.question.description ?? ""),
    request: approvals.wholeRequest(found.n),
    receipt: found.receipt,
    fault: isSettled(found) ? ledger.faultOf(found) : null,
  };
}
