// What a run records. This folder imports nothing of the product, and reads none of its logs or state.

export const ALLOWED = "allowed";
/** The call broke or timed out, so the supervisor blocked the request. */
export const LOST = "no answer";
export const CODES = {
  pending: "oked_approval_pending_retry_same_request_every_60s_up_to_10m",
  denied: "oked_denied_by_reviewer_do_not_retry",
  timedOut: "oked_approval_timed_out_ask_your_user",
  unavailable: "oked_unavailable_request_blocked",
  tooMany: "oked_too_many_open_approvals_retry_later",
} as const;

export interface Terms {
  readonly windowMs: number;
  readonly grantMs: number;
  readonly maxOpen: number;
}

export interface Request {
  readonly sandboxId: string;
  readonly method: string;
  readonly host: string;
  readonly path: string;
  readonly body: string;
}

/** All times are epoch milliseconds on the harness's clock, which is never stepped. */
export interface Try {
  readonly sentAt: number;
  readonly answeredAt: number;
  readonly answer: string;
  /** On a pass: the yes that the gate claims for it, and the body that went upstream. */
  readonly approvalId?: string | undefined;
  readonly forwarded?: string;
}

/** One request, with its tries in the order of their answers. */
export interface Job {
  readonly request: Request;
  readonly isRisky: boolean;
  readonly tries: Try[];
}

/** An approval as the service saw it. */
export interface Card {
  readonly id: string;
  readonly action: string;
  readonly description?: string;
  readonly nonce?: string;
  readonly fields: Readonly<Record<string, string>>;
  readonly createdAt: number;
  readonly decidedAt?: number;
  readonly receipt?: {
    readonly body: Record<string, unknown>;
    readonly kid: string;
    readonly sig: string;
  } | null;
}

export interface Key {
  readonly kid: string;
  readonly public_key: string;
}

export type Part = "server" | "database" | "oked" | "github" | "clock";

export interface Injected {
  readonly name: string;
  readonly part: Part;
  readonly from: number;
  readonly to: number;
  /** How far a server's clock was off meanwhile. */
  readonly clockMs: number;
}

export interface History {
  readonly terms: Terms;
  readonly jobs: readonly Job[];
  /** Oldest first. */
  readonly cards: readonly Card[];
  readonly keys: readonly Key[];
  readonly faults: readonly Injected[];
  readonly endedAt: number;
}

export function faultsBetween({ faults }: History, from: number, to: number): Injected[] {
  return faults.filter((fault) => fault.from <= to && fault.to >= from);
}

/** How far apart the servers' clocks were in a period: the most by which one could misjudge its length. */
export function clockSpread(history: History, from: number, to: number): number {
  const offsets = faultsBetween(history, from, to).map(({ clockMs }) => clockMs);
  return Math.max(0, ...offsets) - Math.min(0, ...offsets);
}
