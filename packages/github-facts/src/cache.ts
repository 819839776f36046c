import { LRUCache } from "lru-cache";
import { Failure, toFailure } from "./failure.ts";

/** Long enough to spare a struggling GitHub, short enough that a mended token is soon noticed. */
const FAILURE_MS = 30_000;
const MAX_ENTRIES = 10_000;
const ENTRY_OVERHEAD_BYTES = 200;

interface CacheOptions<V> {
  readonly now: () => number;
  readonly freshMs: number;
  /** Until this age, a value that is no longer fresh serves while it is fetched again. */
  readonly usableMs?: number;
  readonly maxBytes: number;
  /** For things that can come to exist at any moment, such as a commit that is about to be pushed. */
  readonly forgetsMissing?: boolean;
  readonly sizeOf?: (value: V) => number;
  /** Whether what was asked at that time may have been overtaken by a change. A failure has no value. */
  readonly isOvertaken?: (key: string, askedAt: number, value: V | undefined) => boolean;
}

export interface Cache<V> {
  /** What is known now. `refresh` is called, and not awaited, when that is usable but old. */
  peek(key: string, refresh?: () => Promise<V>): V | Failure | undefined;
  /** What is known, else the result of a lookup that is running, else that of `fetch`. */
  load(key: string, fetch: () => Promise<V>): Promise<V>;
  /** The result of `fetch`, whatever is known. */
  reload(key: string, fetch: () => Promise<V>): Promise<V>;
  set(key: string, value: V): void;
}

interface Entry<V> {
  readonly result: V | Failure;
  /** When the question left. The answer is at least that recent. */
  readonly askedAt: number;
  refreshAt: number;
}

export function createCache<V extends object>(options: CacheOptions<NoInfer<V>>): Cache<V> {
  const { now, freshMs, usableMs = freshMs, isOvertaken } = options;
  const sizeOf = options.sizeOf ?? ((value: V): number => 2 * JSON.stringify(value).length);
  const running = new Map<string, { readonly askedAt: number; readonly result: Promise<V> }>();
  const entries = new LRUCache<string, Entry<V>>({
    max: MAX_ENTRIES,
    maxSize: options.maxBytes,
    sizeCalculation: ({ result }, key) =>
      ENTRY_OVERHEAD_BYTES + key.length + (result instanceof Failure ? 0 : sizeOf(result)),
  });

  function usable(key: string): Entry<V> | undefined {
    const entry = entries.get(key);
    if (!entry) return undefined;
    const value = entry.result instanceof Failure ? undefined : entry.result;
    const age = now() - entry.askedAt;
    // A negative age is a clock that was set back, which must not lengthen an entry's life.
    if (age < 0 || age >= (value ? usableMs : FAILURE_MS)) return undefined;
    return isOvertaken?.(key, entry.askedAt, value) ? undefined : entry;
  }

  function store(key: string, result: V | Failure, askedAt: number): void {
    const known = usable(key);
    const hasValue = known && !(known.result instanceof Failure);
    if (hasValue && (result instanceof Failure || known.askedAt > askedAt)) return;
    entries.set(key, {
      result,
      askedAt,
      refreshAt: result instanceof Failure ? Infinity : askedAt + freshMs,
    });
  }

  async function fetchAndStore(key: string, fetch: () => Promise<V>, askedAt: number): Promise<V> {
    try {
      const value = await fetch();
      store(key, value, askedAt);
      return value;
    } catch (error) {
      const failure = toFailure(error);
      const isMissing = failure.status === 404 || failure.status === 422;
      if (!failure.local && !(isMissing && options.forgetsMissing)) store(key, failure, now());
      throw failure;
    }
  }

  function reload(key: string, fetch: () => Promise<V>): Promise<V> {
    const askedAt = now();
    const result = fetchAndStore(key, fetch, askedAt).finally(() => {
      if (running.get(key)?.result === result) running.delete(key);
    });
    running.set(key, { askedAt, result });
    return result;
  }

  function peek(key: string, refresh?: () => Promise<V>): V | Failure | undefined {
    const entry = usable(key);
    if (entry && refresh && now() >= entry.refreshAt) {
      entry.refreshAt = now() + FAILURE_MS;
      reload(key, refresh).catch(() => undefined);
    }
    return entry?.result;
  }

  async function load(key: string, fetch: () => Promise<V>): Promise<V> {
    const known = peek(key, fetch);
    if (known instanceof Failure) throw known;
    if (known) return known;
    const other = running.get(key);
    if (!other) return reload(key, fetch);
    try {
      // Only the answer tells which repository an id or a former name stands for.
      const value = await other.result;
      if (!isOvertaken?.(key, other.askedAt, value)) return value;
    } catch (error) {
      // The limit that stopped another request's lookup need not stop this one's.
      if (!toFailure(error).local) throw error;
    }
    return reload(key, fetch);
  }

  return { peek, load, reload, set: (key, value) => store(key, value, now()) };
}
