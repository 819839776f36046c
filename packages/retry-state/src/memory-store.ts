import { type Entry, isOpen } from "./entry.ts";
import { isFull, isSameVersion, phaseOf, type Store } from "./store.ts";

/** A store for one process, which forgets everything at exit. */
export function createMemoryStore(): Store {
  const entries = new Map<string, Entry>();
  const leases = new Map<string, number>();
  const usages = new Map<string, { open: number; settled: number }>();
  const refusals = new Map<string, Entry>();

  function tally(entry: Entry | undefined, change: 1 | -1): void {
    const phase = entry && phaseOf(entry);
    if (!entry || !phase || phase === "closed") return;
    const usage = usages.get(entry.sandboxId) ?? { open: 0, settled: 0 };
    usage[phase] += change;
    if (usage.open + usage.settled === 0) usages.delete(entry.sandboxId);
    else usages.set(entry.sandboxId, usage);
  }

  function noteRefusal(entry: Entry): void {
    if (!entry.question || entry.refusedAt === null) return;
    const latest = refusals.get(entry.question.topic)?.refusedAt ?? 0;
    if (entry.refusedAt >= latest) refusals.set(entry.question.topic, entry);
  }

  return {
    get: async (key) => entries.get(key),
    async compareAndSet(current, next, { maxOpen } = {}) {
      if (!isSameVersion(entries.get(next.key), current)) return "conflict";
      const usage = usages.get(next.sandboxId);
      if (maxOpen !== undefined && usage && isFull(usage, maxOpen)) return "full";
      tally(current, -1);
      tally(next, 1);
      entries.set(next.key, next);
      noteRefusal(next);
      return "stored";
    },
    lastRefusal: async (topic) => refusals.get(topic)?.refusedAt ?? undefined,
    lease: async (owner, forMs) => void leases.set(owner, performance.now() + forMs),
    orphans: async () =>
      [...entries.values()].filter((e) => isOpen(e) && (leases.get(e.owner) ?? 0) <= performance.now()),
    async sweep(now) {
      for (const entry of entries.values()) {
        if (entry.expiresAt > now) continue;
        tally(entry, -1);
        entries.delete(entry.key);
      }
      for (const [topic, entry] of refusals) if (entry.expiresAt <= now) refusals.delete(topic);
      for (const [owner, until] of leases) if (until <= performance.now()) leases.delete(owner);
    },
    count: async () => ({
      entries: entries.size,
      open: [...usages.values()].reduce((sum, usage) => sum + usage.open, 0),
    }),
    close: async () => undefined,
  };
}
