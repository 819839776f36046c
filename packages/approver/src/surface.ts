// The seam between the approver and a place where people decide, such as Telegram.
// To add one, write a `StartSurface` and list it in `surfacesOf`, in approver.ts.
import type { DatabaseSync } from "node:sqlite";
import type { Decision } from "@oked-openshell/client";

export type Tier = "safe" | "warning" | "review" | "high_stakes";
/** Signed into the receipt. OKed's format lists these three; our verifier takes any name. */
export type Channel = "dashboard" | "telegram" | "mobile";
/** Fields must hold no secret, and no text that an agent wrote. */
export type Log = (event: string, fields: Readonly<Record<string, unknown>>) => void;

/**
 * What a person reads. Invisible characters are spelt out, but any API client may have written the rest:
 * a surface escapes it for its own markup, and cuts it to its own size. A missing part is "".
 */
export interface Card {
  /** One line, never empty. */
  readonly title: string;
  /** One line. */
  readonly target: string;
  /** One line. */
  readonly sandbox: string;
  /** What must not be missed, one note a line. */
  readonly annotation: string;
  /** `key: value` lines. */
  readonly subline: string;
  /** The agent's own text, to be set apart. */
  readonly body: string;
  readonly footnote: string;
  /** An https URL. */
  readonly link: string;
}

export interface Outcome {
  readonly decision: Decision;
  /** Epoch milliseconds. */
  readonly decidedAt: number;
  /** The person's name and where they decided. Both are null for a timeout. */
  readonly decidedBy: string | null;
  readonly channel: string | null;
  readonly receiptId: string;
}

export interface Approval {
  /** A UUID. */
  readonly id: string;
  readonly group: string;
  readonly tier: Tier;
  readonly card: Card;
  /** Epoch milliseconds. */
  readonly createdAt: number;
  readonly deadline: number;
  /** Null while it is pending. */
  readonly outcome: Outcome | null;
}

export interface SettledApproval extends Approval {
  readonly outcome: Outcome;
}

export interface Person {
  /** A UUID that is never used again, not even for the same name. */
  readonly id: string;
  readonly name: string;
  /** Null means every group. */
  readonly groups: readonly string[] | null;
}

export interface Choice {
  readonly approvalId: string;
  readonly personId: string;
  readonly decision: "approved" | "denied";
  readonly channel: Channel;
  /** The person has taken the second, deliberate step that a high-stakes yes needs. */
  readonly confirmed?: boolean | undefined;
}

export type ChoiceResult =
  | { readonly status: "decided"; readonly approval: SettledApproval }
  /** Someone else came first, or time ran out. */
  | { readonly status: "already_settled"; readonly approval: SettledApproval }
  | { readonly status: "needs_confirmation"; readonly approval: Approval }
  /** There is no such person or approval, or it is another group's. The attempt has been logged. */
  | { readonly status: "not_allowed" };

/** Every call reads the database, so a person whom the command line removes is gone at once. */
export interface SurfaceHost {
  /**
   * The approver's database, for the surface's own tables. `migrations[i]` is the SQL that takes them
   * from version i to i + 1. A column that `REFERENCES people (id) ON DELETE CASCADE` goes with its person.
   */
  openTables(surface: string, migrations: readonly string[]): DatabaseSync;
  /** Oldest first. */
  pending(): Approval[];
  approval(id: string): Approval | undefined;
  person(id: string): Person | undefined;
  /** Everyone who may see and decide a group's cards. */
  peopleOf(group: string): Person[];
  /** Spends a one-time code from `approver telegram-code`. Undefined if it is wrong, used or too old. */
  redeemLinkCode(code: string): Person | undefined;
  /** The first decision wins, and is durable on return. Surfaces hear of it before this returns. */
  decide(choice: Choice): ChoiceResult;
  /** The dashboard's address for other devices, when it has one. */
  readonly publicUrl: string | undefined;
  readonly log: Log;
}

/**
 * Calls must return at once. Nothing from before the start is told, so a surface that keeps messages
 * compares them with `pending` and `approval` when it starts.
 */
export interface Surface {
  onAsked(approval: Approval): void;
  onSettled(approval: SettledApproval): void;
  /** The database closes once this resolves. */
  close(): Promise<void>;
}

/** Must not wait for the network: the approver starts whether or not a surface's service is up. */
export type StartSurface = (host: SurfaceHost) => Surface;
