import type { Decider } from "@oked-openshell/client";
import { messageOf } from "./errors.ts";
import type { Caller } from "./store/api-keys.ts";
import { type Case, isSettled, type SettledCase, type Submission } from "./store/approvals.ts";
import type { Store } from "./store/index.ts";
import { covers } from "./store/people.ts";
import type { Approval, Choice, ChoiceResult, Log } from "./surface.ts";

/** How often we look for deadlines that have passed, and for what another process wrote. */
const TICK_MS = 250;
/** Timeouts signed in one turn of the event loop, which the gate may share. */
const TIMEOUT_BATCH = 10;

const NOBODY = { operator_id: null, display_name: null, channel: null, rule_id: null, reason: null };
const THE_CLOCK: Decider = { ...NOBODY, kind: "system", assurance: "none", reason: "timeout" };

export interface Watcher {
  onAsked?(asked: Case): void;
  onSettled?(settled: SettledCase): void;
}

/** The one place where approvals open and close. */
export interface Desk {
  /** Undefined when the group has too many pending. */
  ask(caller: Caller, submission: Submission): Approval | undefined;
  decide(choice: Choice): ChoiceResult;
  /** A watcher hears of a change only once it is on disk. Returns the call that ends the watch. */
  watch(watcher: Watcher): () => void;
  close(): void;
}

export function createDesk({ database, approvals, people, ledger }: Store, log: Log, warn: Log): Desk {
  const watchers = new Set<Watcher>();
  const told = { ...approvals.latest() };
  let timer = setTimeout(tick, 0);

  function tell(call: (watcher: Watcher) => void): void {
    for (const watcher of watchers) {
      try {
        call(watcher);
      } catch (error) {
        warn("approver_error", { op: "notify", error: messageOf(error) });
      }
    }
  }

  /** News is read back from the file, so that our own writes and another process's take one path. */
  function announce(): void {
    const latest = approvals.latest();
    while (told.n < latest.n) {
      const asked = approvals.askedAt(++told.n);
      if (asked && !isSettled(asked)) tell((watcher) => watcher.onAsked?.(asked));
    }
    while (told.position < latest.position) {
      const settled = approvals.settledAt(++told.position);
      if (settled) tell((watcher) => watcher.onSettled?.(settled));
    }
  }

  function timeOutOverdue(): number {
    const now = Date.now();
    if (approvals.overdue(now, 1).length === 0) return 0;
    return database.transaction(() => {
      const overdue = approvals.overdue(now, TIMEOUT_BATCH);
      for (const open of overdue) ledger.settle(open, "timed_out", THE_CLOCK, now);
      return overdue.length;
    });
  }

  function tick(): void {
    let isBehind = false;
    try {
      isBehind = timeOutOverdue() === TIMEOUT_BATCH;
      announce();
    } catch (error) {
      warn("approver_error", { op: "timeout", error: messageOf(error) });
    }
    timer = setTimeout(tick, isBehind ? 0 : TICK_MS);
  }

  /** Runs under the write lock, so what it reads is still true when it signs. */
  function judge({ approvalId, personId, decision, channel, confirmed }: Choice): ChoiceResult {
    const person = people.find(personId);
    const found = approvals.find(approvalId);
    if (!person || !found || !covers(person.groups, found.approval.group)) {
      const known = { person: person?.name ?? null, approvalId: found?.approval.id ?? null };
      warn("approver_refused", { reason: "not_allowed", channel, ...known });
      return { status: "not_allowed" };
    }
    if (isSettled(found)) return { status: "already_settled", approval: found.approval };

    const now = Date.now();
    if (now >= found.approval.deadline) {
      return {
        status: "already_settled",
        approval: ledger.settle(found, "timed_out", THE_CLOCK, now).approval,
      };
    }
    if (decision === "approved" && found.approval.tier === "high_stakes" && !confirmed) {
      return { status: "needs_confirmation", approval: found.approval };
    }
    const decider = {
      ...NOBODY,
      kind: "human",
      assurance: "channel",
      channel,
      operator_id: person.id,
      display_name: person.name,
    };
    return { status: "decided", approval: ledger.settle(found, decision, decider, now).approval };
  }

  watchers.add({
    onSettled({ approval: { id, group, outcome } }) {
      const { decision, decidedBy, channel, receiptId } = outcome;
      log("approver_decided", { approvalId: id, group, decision, person: decidedBy, channel, receiptId });
    },
  });

  return {
    ask(caller, submission) {
      const approval = approvals.add(caller, submission);
      announce();
      return approval;
    },
    decide(choice) {
      const result = database.transaction(() => judge(choice));
      announce();
      return result;
    },
    watch(watcher) {
      watchers.add(watcher);
      return () => void watchers.delete(watcher);
    },
    close: () => clearTimeout(timer),
  };
}
