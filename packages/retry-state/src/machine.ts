import type { Entry } from "./entry.ts";
import { onProgress, type Progress } from "./progress.ts";
import { onTry, type Step, type Tried } from "./retry.ts";

/** Progress names its approval by marker, so it never lands on a later approval of the same request. */
export type Event = Tried | (Progress & { readonly marker: string });

/**
 * The whole life of an approval, as one pure function.
 *
 * It checks no receipt and stores nothing: verify before `decided`, and store the result with
 * `compareAndSet` before acting on a reply.
 *
 * @example
 * const { entry, reply } = step(await store.get(key), { type: "tried", standing, opening }, Date.now());
 */
export function step(entry: Entry | undefined, event: Tried, now: number): Required<Step>;
export function step(entry: Entry | undefined, event: Event, now: number): Step;
export function step(entry: Entry | undefined, event: Event, now: number): Step {
  if (event.type === "tried") return onTry(entry, event, now);
  return { entry: entry?.marker === event.marker ? onProgress(entry, event, now) : entry };
}
