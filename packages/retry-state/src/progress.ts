import { type Decision, type Entry, ENTRY_TTL_MS, isOpen, type Question, revise } from "./entry.ts";
import { isOutOfPatience, isPastHope, PREPARING_TTL_MS } from "./patience.ts";

/** A decision that has passed its checks. */
export interface Decided {
  readonly type: "decided";
  readonly decision: Decision;
  readonly approvalId: string | null;
  readonly decidedAt: number;
  readonly receipt: unknown;
  readonly receiptId: string | null;
}

/** What happens to an open approval after the reply. */
export type Progress =
  /** Lookups showed that the request needs no person. */
  | { readonly type: "cleared" }
  /** `owner` is about to make the call. Only the process whose event takes effect may. */
  | { readonly type: "asking"; readonly question: Question; readonly owner: string }
  /** The call made at `askedAt` is known to have raised no card. */
  | { readonly type: "not_raised"; readonly askedAt: number }
  /** The service answered, and the card exists. */
  | { readonly type: "reached"; readonly approvalId: string | null }
  | { readonly type: "trouble"; readonly since: number }
  /** An answer arrived, but the keys to check it did not. */
  | {
      readonly type: "unverified";
      readonly decision: Decision;
      readonly approvalId: string;
      readonly receipt: unknown;
    }
  | Decided
  /** A status read that began at `checkedAt` found no decision. */
  | { readonly type: "undecided"; readonly checkedAt: number }
  /** No retry can mend this approval: a bad key or a bad receipt. */
  | { readonly type: "failed" }
  | { readonly type: "adopted"; readonly from: string; readonly owner: string };

/** Returns the same entry when the event does not apply. */
export function onProgress(entry: Entry, event: Progress, now: number): Entry {
  const changes = isOpen(entry) ? changesFor(entry, event, now) : undefined;
  return changes ? revise(entry, changes) : entry;
}

function changesFor(entry: Entry, event: Progress, now: number): Partial<Entry> | undefined {
  switch (event.type) {
    case "adopted":
      return entry.owner === event.from ? { owner: event.owner } : undefined;
    case "failed":
      return { status: "failed", expiresAt: entry.createdAt + ENTRY_TTL_MS };
    case "trouble":
      if (isPastHope(entry, now)) return { status: "timed_out" };
      return entry.troubleSince === null ? { troubleSince: event.since } : undefined;
    default:
      return entry.question
        ? afterAsking(entry, entry.question, event, now)
        : beforeAsking(entry, event, now);
  }
}

function beforeAsking(entry: Entry, event: Progress, now: number): Partial<Entry> | undefined {
  switch (event.type) {
    case "cleared":
      return { status: "cleared", decidedAt: now, expiresAt: now + entry.grantMs };
    case "asking":
      return {
        status: "waiting",
        question: event.question,
        owner: event.owner,
        expiresAt: now + ENTRY_TTL_MS,
      };
    default:
      return undefined;
  }
}

function afterAsking(
  entry: Entry,
  question: Question,
  event: Progress,
  now: number,
): Partial<Entry> | undefined {
  switch (event.type) {
    case "not_raised":
      if (entry.approvalId !== null || event.askedAt !== question.askedAt) return undefined;
      if (isOutOfPatience(entry, now)) return { status: "failed" };
      return { status: "preparing", question: null, isRaised: false, expiresAt: now + PREPARING_TTL_MS };
    case "reached": {
      const approvalId = entry.approvalId ?? event.approvalId;
      const isNews = !entry.isRaised || approvalId !== entry.approvalId || entry.troubleSince !== null;
      return isNews ? { isRaised: true, approvalId, troubleSince: null } : undefined;
    }
    case "unverified":
      if (entry.unverified !== null) return undefined;
      return {
        unverified: event.decision,
        approvalId: entry.approvalId ?? event.approvalId,
        receipt: event.receipt,
      };
    case "undecided":
      return event.checkedAt >= question.deadline && entry.unverified === null
        ? { status: "timed_out" }
        : undefined;
    case "decided":
      return decide(entry, question, event, now);
    default:
      return undefined;
  }
}

function decide(entry: Entry, question: Question, event: Decided, now: number): Partial<Entry> {
  const { approvalId, receipt, receiptId } = event;
  const isForAnother = entry.approvalId !== null && approvalId !== entry.approvalId;
  if (isForAnother || (approvalId !== null && entry.earlierIds.includes(approvalId)))
    return { status: "failed" };

  // A service whose clock is ahead must not lengthen the grant.
  const decidedAt = Math.min(event.decidedAt, now);
  const record = { approvalId, receipt, receiptId, decidedAt, unverified: null, troubleSince: null };
  if (event.decision === "denied") {
    return { ...record, status: "denied", refusedAt: decidedAt, expiresAt: decidedAt + ENTRY_TTL_MS };
  }
  return { ...record, status: decidedAt > question.deadline ? "timed_out" : event.decision };
}
