import { setMaxListeners } from "node:events";
import type { Entry } from "@oked-openshell/retry-state";
import { type Context, messageOf, record } from "./context.ts";
import type { Subject } from "./draft.ts";
import type { Asked } from "./outcome.ts";
import { checkStatus, type Finding } from "./status-check.ts";
import { within } from "./time.ts";
import { Watch } from "./watch.ts";

/** A dead replica's approvals are taken over within the sum of these two. */
const LEASE_MS = 8000;
const TICK_MS = 2000;
const POLL_INTERVAL_MS = 1000;
/** With thousands open after a restart, polls slow down rather than flood the service. */
const MAX_POLLS_PER_SECOND = 50;
/** Start-up and shut-down do not wait longer than this for a store that is down. */
const STORE_WAIT_MS = 1500;

/** The approvals that this process watches, and its lease on them. */
export interface Watches {
  /** Makes sure that an open approval is being seen to, here or by its owner. */
  attend(entry: Entry, subject: Subject): void;
  of(entry: Entry): Watch | undefined;
  /** Callers that ask at the same time share one check. */
  checkStatus(entry: Asked): Promise<Finding>;
  start(): Promise<number>;
  close(): Promise<void>;
}

export function createWatches(context: Context): Watches {
  const { store, owner } = context;
  const watches = new Map<string, Watch>();
  const checks = new Map<string, Promise<Finding>>();
  const closing = new AbortController();
  setMaxListeners(0, closing.signal);
  let ticking: Promise<unknown> = Promise.resolve();
  let timer: NodeJS.Timeout | undefined;

  const services = {
    checkStatus(entry: Asked): Promise<Finding> {
      const check =
        checks.get(entry.marker) ??
        checkStatus(context, entry, closing.signal).finally(() => checks.delete(entry.marker));
      checks.set(entry.marker, check);
      return check;
    },
    pollIntervalMs: (): number => Math.max(POLL_INTERVAL_MS, (watches.size * 1000) / MAX_POLLS_PER_SECOND),
  };

  function watch(entry: Entry): Watch | undefined {
    if (closing.signal.aborted || watches.has(entry.marker)) return watches.get(entry.marker);
    const started = new Watch(context, services, entry);
    watches.set(entry.marker, started);
    void started.done.then(() => watches.delete(entry.marker));
    return started;
  }

  function logError(op: string): (error: unknown) => undefined {
    return (error) => void context.log("store_error", { op, error: messageOf(error) });
  }

  async function adoptOrphans(): Promise<void> {
    await store.lease(owner, LEASE_MS);
    await store.sweep(context.now());
    for (const orphan of await store.orphans()) {
      if (closing.signal.aborted) return;
      if (await record(context, orphan, { type: "adopted", from: orphan.owner, owner })) watch(orphan);
    }
  }

  async function tick(): Promise<void> {
    ticking = adoptOrphans().catch(logError("lease"));
    await ticking;
    if (!closing.signal.aborted) timer = setTimeout(() => void tick(), TICK_MS).unref();
  }

  return {
    attend(entry, subject) {
      // Anyone who has the request may prepare it: only one of them will win the right to ask.
      if (entry.status !== "preparing" && entry.owner !== owner) return;
      const watching = watch(entry);
      if (entry.approvalId === null && !watching?.call) watching?.offer(subject);
    },
    of: (entry) => watches.get(entry.marker),
    checkStatus: (entry) => services.checkStatus(entry),
    async start() {
      const counting = tick().then(() => store.count().catch(logError("count")));
      return (await within(STORE_WAIT_MS, counting))?.entries ?? 0;
    },
    async close() {
      closing.abort();
      clearTimeout(timer);
      for (const each of watches.values()) each.stop();
      await within(STORE_WAIT_MS, Promise.all([ticking, ...[...watches.values()].map((each) => each.done)]));
      await within(STORE_WAIT_MS, store.lease(owner, 0).catch(logError("lease")));
    },
  };
}
