import { setTimeout as sleep } from "node:timers/promises";
import { ServiceError } from "./errors.ts";

export type SharedRead<T> = (signal?: AbortSignal) => Promise<T>;

/**
 * Runs one `read` at a time, at least `gapMs` apart, for any number of callers. A caller never joins a read
 * that has begun, since its answer may predate what the caller seeks: it shares the next one.
 */
export function shareRead<T>(read: () => Promise<T>, gapMs = 0): SharedRead<T> {
  let free: Promise<unknown> = Promise.resolve();
  let next: Promise<T> | undefined;
  let startedAt = -Infinity;

  async function readWhenFree(): Promise<T> {
    await free;
    const wait = startedAt + gapMs - performance.now();
    if (wait > 0) await sleep(wait);
    startedAt = performance.now();
    next = undefined;
    const result = read();
    free = result.catch(() => undefined);
    return result;
  }

  return (signal) => {
    if (signal?.aborted) return Promise.reject(cancelled());
    next ??= readWhenFree();
    return signal ? unlessAborted(next, signal) : next;
  };
}

/** One caller's signal ends its own wait, not the read that others share. */
function unlessAborted<T>(result: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(cancelled());
    signal.addEventListener("abort", abort, { once: true });
    void result.then(resolve, reject).finally(() => signal.removeEventListener("abort", abort));
  });
}

function cancelled(): ServiceError {
  return new ServiceError("The call to the approval service was cancelled.");
}
