/** Builds a value at its first use, so that importing the package costs next to nothing. */
export function once<T extends object>(build: () => T): () => T {
  let value: T | undefined;
  return () => (value ??= build());
}
