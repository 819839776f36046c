/** Runs `compute` once for each key. Nobody has to await the result, so work may start on speculation. */
export function memo<T>(compute: (key: string) => Promise<T>): (key: string) => Promise<T> {
  const results = new Map<string, Promise<T>>();
  return (key) => {
    const result = results.get(key) ?? speculate(compute(key));
    results.set(key, result);
    return result;
  };
}

/** Marks work that may turn out not to be needed. Its failure counts only for those who await it. */
export function speculate<T>(work: Promise<T>): Promise<T> {
  work.catch(() => undefined);
  return work;
}
