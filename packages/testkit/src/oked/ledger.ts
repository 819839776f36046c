import { randomUUID } from "node:crypto";
import type { Notary } from "./notary.ts";
import type { Approval, ApprovalBody, DecideOptions, Decision, Json } from "./types.ts";

interface Open {
  readonly approval: Approval;
  readonly timeout: NodeJS.Timeout;
  readonly answer: (reply: Json) => void;
}

/** Every approval, open or decided. It outlives the listening socket. */
export interface Ledger {
  readonly approvals: readonly Approval[];
  raise(apiKey: string, body: ApprovalBody): { approval: Approval; answered: Promise<Json> };
  decide(id: string, decision: Decision, options?: DecideOptions): boolean;
  get(id: string): Approval | undefined;
  /** Oldest first. */
  pending(apiKey?: string): Approval[];
  /** Decided approvals that were created after `since`, oldest first. */
  history(apiKey: string, since: number, limit: number): Approval[];
  close(): void;
}

/** Receipts say `timed_out` where the rest of the API says `timeout`. */
export const httpWord = (decision?: Decision): string | undefined =>
  decision === "timed_out" ? "timeout" : decision;

export function createLedger(notary: Notary, now: () => number, windowMs: number): Ledger {
  const approvals: Approval[] = [];
  const byId = new Map<string, Approval>();
  const byTime: Approval[] = [];
  const open = new Map<string, Open>();

  /** The index in `byTime` of the first approval that was created after `time`. */
  function firstAfter(time: number): number {
    let [low, high] = [0, byTime.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((byTime[middle]?.createdAt ?? Infinity) > time) high = middle;
      else low = middle + 1;
    }
    return low;
  }

  function decide(id: string, decision: Decision, options: DecideOptions = {}): boolean {
    if (!byId.has(id)) throw new Error(`No approval has the id ${id}`);
    const waiting = open.get(id);
    if (!waiting) return false;
    open.delete(id);
    clearTimeout(waiting.timeout);

    const { approval } = waiting;
    approval.decision = decision;
    approval.decidedAt = options.decidedAt ?? now();
    approval.receipt = options.unsigned
      ? null
      : (options.replay?.receipt ??
        notary.issue(approval, decision, { ...options, decidedAt: approval.decidedAt }));
    const word = httpWord(decision);
    waiting.answer({
      approval_id: options.replay?.id ?? id,
      decision: word,
      status: word,
      receipt: approval.receipt,
    });
    return true;
  }

  return {
    approvals,
    decide,
    get: (id) => byId.get(id),

    raise(apiKey, body) {
      const approval = { ...body, fields: body.fields ?? {}, id: randomUUID(), apiKey, createdAt: now() };
      const { promise: answered, resolve: answer } = Promise.withResolvers<Json>();
      const timeout = setTimeout(decide, windowMs, approval.id, "timed_out").unref();
      approvals.push(approval);
      byId.set(approval.id, approval);
      byTime.splice(firstAfter(approval.createdAt), 0, approval);
      open.set(approval.id, { approval, timeout, answer });
      return { approval, answered };
    },

    pending(apiKey) {
      const all = Array.from(open.values(), ({ approval }) => approval);
      return apiKey === undefined ? all : all.filter((approval) => approval.apiKey === apiKey);
    },

    history(apiKey, since, limit) {
      const rows: Approval[] = [];
      for (let index = firstAfter(since); index < byTime.length && rows.length < limit; index++) {
        const approval = byTime[index];
        if (approval?.decision && approval.apiKey === apiKey) rows.push(approval);
      }
      return rows;
    },

    close() {
      for (const { timeout } of open.values()) clearTimeout(timeout);
    },
  };
}
