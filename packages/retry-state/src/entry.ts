/** How long a no is repeated, and the longest that any approval is remembered. */
export const ENTRY_TTL_MS = 30 * 60_000;

export type Status =
  /** No card exists yet: lookups are running, or the service has refused us so far. */
  | "preparing"
  /** The call went out, so a card may exist. */
  | "waiting"
  /** A verified yes, not spent yet. */
  | "approved"
  /** Late lookups showed that no person is needed. */
  | "cleared"
  | "denied"
  | "timed_out"
  | "failed"
  /** Spent, or its failure was told. The same request starts a new approval. */
  | "closed";

/** What is known of an approval when its first request arrives. */
export interface Opening {
  /** The request's hash and binding. */
  readonly key: string;
  /** Unique to this approval, and stored before the call that carries it. */
  readonly marker: string;
  readonly requestHash: string;
  readonly sandboxId: string;
  readonly group: string;
  /** The process that watches the approval. */
  readonly owner: string;
  readonly grantMs: number;
}

/** What was sent to the service. The receipt's subject is rebuilt from it. */
export interface Question {
  readonly operation: string;
  readonly resource: string | null;
  readonly description: string;
  /** Equal for one sandbox, operation and resource, so that a card can tell of an earlier no. */
  readonly topic: string;
  /** The head commit that the card showed, for each merge in the request. */
  readonly pins: readonly (string | null)[];
  readonly askedAt: number;
  readonly deadline: number;
}

export type Decision = "approved" | "denied" | "timed_out";

/** One approval of one request. Times are epoch milliseconds. It holds no key and no request body. */
export interface Entry extends Opening {
  /** Grows with each change, for compare-and-set. */
  readonly revision: number;
  readonly status: Status;
  readonly createdAt: number;
  /** From then on a store may forget the entry. */
  readonly expiresAt: number;
  readonly question: Question | null;
  /** The service has said that the card exists, though perhaps not yet its id. */
  readonly isRaised: boolean;
  readonly approvalId: string | null;
  /** The ids of this request's last approvals, newest first. Their receipts never count again. */
  readonly earlierIds: readonly string[];
  /** What the service said, kept while its receipt cannot be checked. */
  readonly unverified: Decision | null;
  readonly receipt: unknown;
  readonly receiptId: string | null;
  readonly decidedAt: number | null;
  /** When a person last refused this request. */
  readonly refusedAt: number | null;
  /** Since when the service has been failing. */
  readonly troubleSince: number | null;
  /** When the agent first heard of the timeout. */
  readonly toldAt: number | null;
}

export function isOpen(entry: Entry): boolean {
  return entry.status === "preparing" || entry.status === "waiting";
}

export function revise(entry: Entry, changes: Partial<Entry>): Entry {
  return { ...entry, ...changes, revision: entry.revision + 1 };
}
