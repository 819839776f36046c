// The page says which cards it shows, and the answer waits until that is no longer true. So the server
// keeps nothing for a page and queues nothing for a slow one, and a page that was away cannot miss a change.
import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod";
import { LIMITS } from "../limits.ts";
import type { Store } from "../store/index.ts";
import { covers } from "../store/people.ts";
import type { Approval, Person } from "../surface.ts";

/** Shorter than the time after which proxies give up on a silent call. */
const HOLD_MS = 20_000;
/** Each look is two index reads. It also notices a session that has ended. */
const LOOK_MS = 100;

export const viewSchema = z.object({
  /** The ids of the pending cards on the page. */
  shown: z.array(z.string()).max(LIMITS.queueCards).default([]),
  /** The count that the page shows. Without it the answer comes at once. */
  total: z.int().optional(),
});

type View = z.infer<typeof viewSchema>;

export interface QueueNews {
  /** How many are pending, shown or not. */
  readonly total: number;
  /** Oldest first. */
  readonly added: readonly Approval[];
  readonly settled: readonly Approval[];
  /** Our clock, for the countdowns. */
  readonly now: number;
}

function newsFor({ approvals }: Store, { groups }: Person, { shown }: View): QueueNews {
  const pending = approvals.pending(groups, LIMITS.queueCards).map(({ approval }) => approval);
  const pendingIds = new Set(pending.map(({ id }) => id));
  const gone = shown.filter((id) => !pendingIds.has(id)).flatMap((id) => approvals.find(id)?.approval ?? []);
  return {
    total: approvals.countPending(groups),
    added: pending.filter(({ id }) => !shown.includes(id)),
    settled: gone.filter(({ group, outcome }) => outcome && covers(groups, group)),
    now: Date.now(),
  };
}

/** `whoIsAsking` is called again at each look, and throws once that person is signed out. */
export async function awaitNews(
  store: Store,
  view: View,
  whoIsAsking: () => Person,
  isConnected: () => boolean,
): Promise<QueueNews | undefined> {
  const until = performance.now() + HOLD_MS;
  let seen: string | undefined;
  for (; isConnected(); await sleep(LOOK_MS)) {
    const person = whoIsAsking();
    const isTime = performance.now() >= until;
    const latest = JSON.stringify(store.approvals.latest());
    if (latest === seen && !isTime) continue;
    seen = latest;
    const news = newsFor(store, person, view);
    if (isTime || news.total !== view.total || news.added.length + news.settled.length > 0) return news;
  }
  return undefined;
}
