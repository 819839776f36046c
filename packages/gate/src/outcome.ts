import { type Answer, type OkedClient, ReceiptError, ServiceError } from "@oked-openshell/client";
import type { Decided, Entry, Question } from "@oked-openshell/retry-state";
import { type Context, messageOf, record } from "./context.ts";
import { SOURCE } from "./draft.ts";

/** An entry whose call has gone out. */
export type Asked = Entry & { readonly question: Question };

export function isWaiting(entry: Entry | undefined): entry is Asked {
  return entry?.status === "waiting" && entry.question !== null;
}

export function clientFor(context: Context, entry: Entry): OkedClient {
  const client = context.clients.get(entry.group);
  if (client) return client;
  throw new ServiceError(`the approver group ${entry.group} is no longer configured`, { permanent: true });
}

/** Checks the service's answer and records it. Throws if the keys are out of reach, with the answer kept. */
export async function settle(context: Context, entry: Asked, answer: Answer): Promise<void> {
  const { requestHash } = entry;
  let decided: Decided;
  try {
    decided = await verify(context, entry, answer);
  } catch (error) {
    if (error instanceof ReceiptError) return fail(context, entry, error);
    const { decision, approvalId, receipt } = answer;
    if (approvalId !== null)
      await record(context, entry, { type: "unverified", decision, approvalId, receipt });
    throw error;
  }

  const settled = await record(context, entry, decided);
  if (settled?.status === "failed") {
    context.log("approval_failed", {
      requestHash,
      permanent: true,
      status: null,
      error: "the answer is for another approval",
    });
  } else if (settled) {
    logDecision(context, settled);
  }
}

export function logDecision(context: Context, entry: Entry): void {
  const { requestHash, approvalId, status: decision, receiptId } = entry;
  const msFromStart = context.now() - entry.createdAt;
  context.log("approval_decided", { requestHash, approvalId, decision, receiptId, msFromStart });
}

export function logFailure(context: Context, entry: Entry, error: unknown): void {
  const service = error instanceof ServiceError ? error : undefined;
  context.log("approval_failed", {
    requestHash: entry.requestHash,
    permanent: service?.permanent ?? true,
    status: service?.status ?? null,
    error: messageOf(error),
  });
}

/** Ends the approval: the next retry gets the unavailable code, and the one after asks afresh. */
export async function fail(context: Context, entry: Entry, error: unknown): Promise<void> {
  if (await record(context, entry, { type: "failed" })) logFailure(context, entry, error);
}

async function verify(context: Context, entry: Asked, answer: Answer): Promise<Decided> {
  const { requireReceipt, acceptRuleApprovals } = context.settings;
  const { approvalId, decision, receipt } = answer;
  const unsigned = {
    type: "decided",
    decision,
    approvalId,
    decidedAt: context.now(),
    receipt: null,
    receiptId: null,
  } as const;

  if (approvalId === null || receipt === null) {
    if (decision !== "approved") return { ...unsigned, approvalId: approvalId ?? entry.approvalId };
    if (requireReceipt) throw new ReceiptError("malformed", "the yes came without a receipt");
    // With no id there was no card, so the service said yes by itself.
    if (approvalId === null && !acceptRuleApprovals) {
      throw new ReceiptError("not_decided_by_a_person", "the service said yes without asking anyone");
    }
    return unsigned;
  }

  const { operation: action, description, askedAt } = entry.question;
  const expected = {
    approvalId,
    decision,
    source: SOURCE,
    action,
    description,
    nonce: entry.requestHash,
    askedAt,
  };
  try {
    const verified = await clientFor(context, entry).verify(receipt, { ...expected, acceptRuleApprovals });
    return { type: "decided", approvalId, receipt, ...verified };
  } catch (error) {
    if (error instanceof ServiceError && !requireReceipt) return unsigned;
    throw error;
  }
}
