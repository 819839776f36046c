/** A part of a budget, held by one call. */
export interface Lease {
  /** Raises the lease to `bytes` in all. False, with nothing changed, when there is no room or it has ended. */
  growTo(bytes: number): boolean;
  readonly release: () => void;
}

export interface Budget {
  lease(owner: unknown): Lease;
}

/**
 * Shares `total` bytes so that nobody can take the last of them: an owner may hold no more than stays
 * free. One owner alone gets half, and the next gets half of the rest.
 */
export function createBudget(total: number): Budget {
  const holdings = new Map<unknown, number>();
  let free = total;

  function add(owner: unknown, bytes: number): boolean {
    const held = (holdings.get(owner) ?? 0) + bytes;
    if (bytes > 0 && held > free - bytes) return false;
    free -= bytes;
    if (held === 0) holdings.delete(owner);
    else holdings.set(owner, held);
    return true;
  }

  return {
    lease(owner) {
      let size = 0;
      let isReleased = false;
      return {
        growTo(bytes) {
          if (isReleased || (bytes > size && !add(owner, bytes - size))) return false;
          size = Math.max(size, bytes);
          return true;
        },
        release() {
          if (!isReleased) add(owner, -size);
          isReleased = true;
        },
      };
    },
  };
}
