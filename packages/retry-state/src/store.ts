import { type Entry, isOpen } from "./entry.ts";

/** Bounds the state of a sandbox whose requests are refused, or fail, as fast as it can send them. */
const MAX_SETTLED_PER_SANDBOX = 10_000;

export interface WriteOptions {
  /** The write must survive a power cut before it is reported. Every write survives a crash. */
  readonly durable?: boolean;
  /** The write starts an approval, and is refused if its sandbox has this many open. */
  readonly maxOpen?: number;
}

export type WriteResult = "stored" | "conflict" | "full";

/** Atomic compare-and-set, and no judgement. Every method rejects when the store fails. */
export interface Store {
  get(key: string): Promise<Entry | undefined>;
  /** Stores `next` if the store still holds `current` under its key. */
  compareAndSet(current: Entry | undefined, next: Entry, options?: WriteOptions): Promise<WriteResult>;
  lastRefusal(topic: string): Promise<number | undefined>;
  /** One lease covers all that an owner watches. It runs on the store's clock, since replicas' clocks differ. */
  lease(owner: string, forMs: number): Promise<void>;
  /** Open entries whose owner's lease has run out. */
  orphans(): Promise<Entry[]>;
  /** Forgets expired entries and leases. */
  sweep(now: number): Promise<void>;
  count(): Promise<{ readonly entries: number; readonly open: number }>;
  close(): Promise<void>;
}

/** How an entry counts against its sandbox. */
export type Phase = "open" | "settled" | "closed";

export function phaseOf(entry: Entry): Phase {
  if (isOpen(entry)) return "open";
  return entry.status === "closed" ? "closed" : "settled";
}

export interface Usage {
  readonly open: number;
  readonly settled: number;
}

export function isFull(usage: Usage, maxOpen: number): boolean {
  return usage.open >= maxOpen || usage.settled >= MAX_SETTLED_PER_SANDBOX;
}

export function isSameVersion(a: Entry | undefined, b: Entry | undefined): boolean {
  return a?.marker === b?.marker && a?.revision === b?.revision;
}
