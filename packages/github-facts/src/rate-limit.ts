import type { Dispatcher } from "undici";

type Headers = Dispatcher.ResponseData["headers"];

/** GitHub asks for a minute's pause when it names no time. */
const DEFAULT_PAUSE_MS = 60_000;
/** Its longest window. A later time is a wrong clock, and must not stop lookups for good. */
const MAX_PAUSE_MS = 3_600_000;
const MIN_PAUSE_MS = 1000;

/** REST and GraphQL have an hourly quota each. The limit on bursts covers both. */
export type Quota = "rest" | "graphql";

export interface RateLimit {
  isPaused(quota: Quota): boolean;
  /** Notes what an answer says of the limits, and tells whether it is a refusal for that reason. */
  observe(quota: Quota, status: number, headers: Headers, complaint: string): boolean;
}

export function createRateLimit(now: () => number): RateLimit {
  const pausedUntil = { rest: 0, graphql: 0 };

  function pause(quota: Quota, ms: number): void {
    const bounded = Number.isNaN(ms) ? DEFAULT_PAUSE_MS : Math.min(Math.max(ms, MIN_PAUSE_MS), MAX_PAUSE_MS);
    pausedUntil[quota] = Math.max(pausedUntil[quota], now() + bounded);
  }

  return {
    isPaused: (quota) => now() < pausedUntil[quota],
    observe(quota, status, headers, complaint) {
      const retryAfter = headers["retry-after"];
      const isSpent = headers["x-ratelimit-remaining"] === "0";
      const isRefusal =
        status === 429 ||
        /rate.limit|abuse/i.test(complaint) ||
        (status === 403 && (isSpent || retryAfter !== undefined));
      if (isSpent) pause(quota, Number(headers["x-ratelimit-reset"]) * 1000 - now());
      if (isRefusal && (!isSpent || retryAfter !== undefined)) {
        pause("rest", Number(retryAfter) * 1000);
        pause("graphql", Number(retryAfter) * 1000);
      }
      return isRefusal;
    },
  };
}
