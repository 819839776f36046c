import type { Answer } from "./rest.ts";

/** A status (429 comes with `retry-after`), the 403 of a spent rate limit, or a connection that is cut. */
export type Fault = number | "rate_limit" | "drop";

export function faultAnswer(fault: Exclude<Fault, "drop">, retryAfterSeconds: number): Answer {
  if (fault === "rate_limit") {
    const reset = String(Math.ceil(Date.now() / 1000 + retryAfterSeconds));
    const headers = { "x-ratelimit-limit": "5000", "x-ratelimit-remaining": "0", "x-ratelimit-reset": reset };
    return { status: 403, headers, json: { message: "API rate limit exceeded for user ID 1." } };
  }
  if (fault !== 429) return { status: fault, json: { message: "Server Error" } };
  const json = { message: "You have exceeded a secondary rate limit." };
  return { status: 429, headers: { "retry-after": String(retryAfterSeconds) }, json };
}
