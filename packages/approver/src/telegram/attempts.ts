/** Anyone can write to a bot, so this bounds both guesses at a code and the replies that strangers cost us. */
const WINDOW_MS = 10 * 60_000;
export const MAX_ATTEMPTS_PER_USER = 10;
const MAX_USERS_PER_WINDOW = 100;

/** Returns a function that counts a user's attempt, and gives its number in this window. */
export function createAttemptCounter(): (userId: number) => number {
  const counts = new Map<number, number>();
  let windowEnd = 0;
  return (userId) => {
    if (performance.now() >= windowEnd) {
      counts.clear();
      windowEnd = performance.now() + WINDOW_MS;
    }
    if (!counts.has(userId) && counts.size >= MAX_USERS_PER_WINDOW) return Infinity;
    const count = (counts.get(userId) ?? 0) + 1;
    counts.set(userId, count);
    return count;
  };
}
