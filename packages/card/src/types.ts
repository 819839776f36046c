import type { Action } from "@oked-openshell/classifier";
import type { CanonicalRequest } from "@oked-openshell/request";

export interface CardInput {
  readonly request: CanonicalRequest;
  readonly action: Action & { readonly rule?: string | null };
  /** The sandbox's name, or its id when it has none. */
  readonly sandbox: string;
  /** When the approval ends, in epoch milliseconds. */
  readonly deadline?: number;
  /** How long ago this sandbox was refused the same operation on the same resource. */
  readonly refusedMsAgo?: number;
  /** Headers that the operator declared volatile. They are not unusual. */
  readonly volatileHeaders?: readonly string[];
}

/** The keys from `Title` to `Kind` are those that OKed shows. Our own approver shows the rest too. */
export interface CardFields {
  readonly Title: string;
  readonly Target: string;
  /** What the person must not miss, in our own words. */
  readonly Annotation?: string;
  /** `key: value` lines, the most dangerous first. */
  readonly Subline?: string;
  /** The agent's own text. */
  readonly Body?: string;
  readonly Footnote: string;
  readonly Kind: string;
  readonly Sandbox: string;
  /** ISO time. */
  readonly Deadline?: string;
  /** An https URL on the GitHub site. */
  readonly Link?: string;
}

/** Every string is masked, escaped and bounded. */
export interface Card {
  readonly operation: string;
  readonly resource: string | null;
  /** The summary of the whole request. The receipt signs it. */
  readonly description: string;
  readonly fields: CardFields;
  /** The first fields of the riskiest effect, by dotted name, for programs that read approvals. */
  readonly values: Readonly<Record<string, string>>;
  /** The whole request as text. */
  readonly request: string;
}
