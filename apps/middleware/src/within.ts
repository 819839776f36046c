/** Waits for `work`, but no longer than `ms`. Undefined when time ran out; the work is not stopped. */
export function within<T>(ms: number, work: Promise<T>): Promise<T | undefined> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(resolve, ms, undefined);
    void work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
