import type { Entry } from "./entry.ts";

/** How long the service may fail before the agent is told so, in place of "pending". */
export const PATIENCE_MS = 20_000;

/** Far above what lookups and tries can take. It frees the slot of a request whose process died. */
export const PREPARING_TTL_MS = 2 * 60_000;

export function isOutOfPatience(entry: Entry, now: number): boolean {
  return entry.troubleSince !== null && now - entry.troubleSince >= PATIENCE_MS;
}

/** Any yes from inside the window would have run out by now, so there is no need to learn of one. */
export function isPastHope(entry: Entry, now: number): boolean {
  return entry.question !== null && now > entry.question.deadline + entry.grantMs;
}
