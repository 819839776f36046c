import type { CanonicalRequest } from "@oked-openshell/request";
import type { Answers, Facts, Need, Unknown } from "./facts.ts";
import type { Settings } from "./settings.ts";

/** A fact, the reason why it cannot be had, or undefined while it has not been looked up. */
export type Lookup<T> = T | Unknown | undefined;

export function isUnknown(answer: unknown): answer is Unknown {
  return typeof answer === "object" && answer !== null && "unknown" in answer;
}

export function known<T>(answer: Lookup<T>): T | undefined {
  return isUnknown(answer) ? undefined : answer;
}

/** Carries a missing or unknown fact through to what is derived from it. */
export function andThen<T, U>(answer: Lookup<T>, derive: (fact: T) => Lookup<U>): Lookup<U> {
  return answer === undefined || isUnknown(answer) ? (answer as Unknown | undefined) : derive(answer);
}

/** One classification: the request, the settings, and the facts that were asked for. */
export class Context {
  readonly request: CanonicalRequest;
  readonly settings: Settings;
  readonly #facts: Facts | undefined;
  #needs: Map<string, Need> | undefined;
  #textLength = 0;

  constructor(request: CanonicalRequest, settings: Settings, facts: Facts | undefined) {
    this.request = request;
    this.settings = settings;
    this.#facts = facts;
  }

  get needs(): Need[] {
    return this.#needs ? [...this.#needs.values()] : [];
  }

  /** The body was not shown to us, or we could not parse it. */
  get isUnread(): boolean {
    const { type } = this.request.content;
    return type === "unseen" || type === "unreadable";
  }

  /** The values that we read may not be the ones that the server acts on. */
  get isUnsure(): boolean {
    return this.isUnread || this.request.ambiguities.length > 0;
  }

  /** Counts text that slow patterns are run on, and returns the request's total. */
  spendText(length: number): number {
    return (this.#textLength += length);
  }

  ask<N extends Need>(need: N): Lookup<Answers[N["type"]]> {
    const answer = this.#facts?.get(need);
    if (answer === undefined) (this.#needs ??= new Map()).set(Object.values(need).join("\n"), need);
    return answer;
  }
}
