import { randomUUID } from "node:crypto";
import { type Action, createClassifier, type Facts } from "@oked-openshell/classifier";
import { type CanonicalRequest, maskCredentials } from "@oked-openshell/request";
import { type Entry, type Progress, step } from "@oked-openshell/retry-state";
import type { GateOptions } from "./types.ts";

/** Names and messages in a log line may come from the agent, so they are cut. */
const MAX_LOGGED_CHARACTERS = 200;

/** What every part of the gate works with. */
export interface Context extends GateOptions {
  readonly now: () => number;
  /** Names this process in leases. */
  readonly owner: string;
  readonly classify: (request: CanonicalRequest, facts: Facts) => Action;
}

export function createContext(options: GateOptions): Context {
  const classify = createClassifier(options.classifier);
  return { ...options, now: options.now ?? Date.now, owner: randomUUID(), classify };
}

/** Applies progress to an approval. Gives the changed entry, or undefined if the event no longer applies. */
export async function record(
  context: Context,
  approval: Entry,
  progress: Progress,
): Promise<Entry | undefined> {
  const event = { ...progress, marker: approval.marker };
  for (;;) {
    const current = await context.store.get(approval.key);
    const { entry } = step(current, event, context.now());
    if (!entry || entry === current) return undefined;
    if ((await context.store.compareAndSet(current, entry)) === "stored") return entry;
  }
}

export function forLog(text: string): string {
  // Masked before the cut, which could leave half a credential that no shape matches.
  const masked = maskCredentials(text.slice(0, 10 * MAX_LOGGED_CHARACTERS));
  return masked.length > MAX_LOGGED_CHARACTERS ? `${masked.slice(0, MAX_LOGGED_CHARACTERS)}…` : masked;
}

export function messageOf(error: unknown): string {
  if (!(error instanceof Error)) return forLog(String(error));
  // A refused connection to a name with several addresses has a code and no message.
  return forLog(error.message || ("code" in error ? String(error.code) : error.name));
}
