/** `Promise.all`, but a failure waits for the rest, so that none leaves its servers running. */
export async function allEnded<T>(work: readonly Promise<T>[]): Promise<T[]> {
  await Promise.allSettled(work);
  return Promise.all(work);
}
