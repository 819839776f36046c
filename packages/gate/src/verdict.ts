import type { Ruling } from "@oked-openshell/rules";
import type { Outcome } from "./attempt.ts";
import { type Context, forLog } from "./context.ts";
import { type ReasonCode, REASONS } from "./reasons.ts";
import { msSince } from "./time.ts";
import type { Sandbox, Verdict } from "./types.ts";

const REASON_OF: Readonly<Record<Outcome["reply"], ReasonCode | null>> = {
  pass: null,
  human_grant: null,
  classifier_grant: null,
  pending: REASONS.pending,
  denied: REASONS.denied,
  timed_out: REASONS.timedOut,
  unavailable: REASONS.unavailable,
  too_many: REASONS.tooMany,
  uninspectable: REASONS.uninspectable,
};

const VIA: Readonly<Partial<Record<Outcome["reply"], string>>> = {
  human_grant: "human",
  classifier_grant: "classifier",
};

/** What is known of an evaluation. A failure may come before the ruling or the hash. */
export interface Trace {
  readonly sandbox: Sandbox;
  readonly started: number;
  readonly ruling: Ruling | undefined;
  readonly requestHash: string | undefined;
}

/** Turns an outcome into the reply, and writes its one `evaluate` line. */
export function conclude(context: Context, trace: Trace, { reply, entry, found, body }: Outcome): Verdict {
  const { ruling, sandbox } = trace;
  const reasonCode = REASON_OF[reply];
  const operation = ruling ? forLog(ruling.operation) : null;
  const tier = ruling?.tier ?? null;
  const requestHash = trace.requestHash ?? null;
  const approvalId = entry?.approvalId ?? null;
  const receiptId = reply === "human_grant" ? (entry?.receiptId ?? null) : null;
  context.log("evaluate", {
    requestHash,
    sandbox: sandbox.name || null,
    sandboxId: sandbox.id || null,
    operation,
    kind: ruling?.kind ?? null,
    resource: ruling?.resource ? forLog(ruling.resource) : null,
    tier,
    source: ruling?.source ?? null,
    rule: ruling?.rule ?? null,
    approvalId,
    retryOf: found?.approvalId ?? null,
    decision: reasonCode === null ? "allow" : "deny",
    reasonCode,
    via: VIA[reply],
    receiptId,
    latencyMs: msSince(trace.started),
  });
  return { reasonCode, body, operation, tier, requestHash, approvalId, receiptId };
}
