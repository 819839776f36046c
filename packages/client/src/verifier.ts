import { digest } from "./digest.ts";
import { checkKeyCovers, checkSignature, openEnvelope } from "./envelope.ts";
import { ReceiptError } from "./errors.ts";
import { type ReceiptBody, receiptSchema } from "./formats.ts";
import type { KeyRing } from "./key-ring.ts";
import { subjectOf } from "./subject.ts";
import type { Expectation, OkedClient } from "./types.ts";

/** How far the service's clock may run behind ours before an honest decision looks like a replay. */
const CLOCK_SKEW_MS = 5_000;

/** More receipts than can be verified within the allowance above. */
const MAX_REMEMBERED_RECEIPTS = 20_000;

export function createVerifier(keyRing: KeyRing): OkedClient["verify"] {
  const checkFirstUse = createFirstUseCheck();

  return async (receipt, expected, options) => {
    const opened = openEnvelope(receipt, receiptSchema);
    const { body } = opened;
    const key = await keyRing(opened.kid, options?.signal);

    checkKeyCovers(key, body.issued_at);
    checkSignature(opened, key);
    checkApproval(body, expected);
    checkDecision(body, expected);
    checkSubject(body, expected);
    checkDecidedAfterAsked(body, expected);
    checkDecider(body, expected);
    checkFirstUse(body, expected);

    return { receiptId: body.receipt_id, decision: body.decision, decidedAt: Date.parse(body.decided_at) };
  };
}

function checkApproval(body: ReceiptBody, { approvalId }: Expectation): void {
  if (body.request_id !== approvalId) {
    throw new ReceiptError("other_approval", "The receipt is for another approval.");
  }
}

function checkDecision(body: ReceiptBody, { decision }: Expectation): void {
  if (body.decision !== decision) {
    throw new ReceiptError("other_decision", `The receipt says ${body.decision}, not ${decision}.`);
  }
}

function checkSubject(body: ReceiptBody, expected: Expectation): void {
  const subject = subjectOf({ ...expected, operatorId: body.operator_id });
  if (body.subject_type !== subject.type || body.subject_digest !== digest(subject)) {
    throw new ReceiptError("other_subject", "The receipt is about another request.");
  }
}

function checkDecidedAfterAsked(body: ReceiptBody, { askedAt }: Expectation): void {
  if (Date.parse(body.decided_at) >= askedAt - CLOCK_SKEW_MS) return;
  throw new ReceiptError(
    "decided_before_asked",
    `The receipt was decided at ${body.decided_at}, before we asked: it is a replay, or a clock is wrong.`,
  );
}

/** A no or a timeout allows nothing, so it may come from anyone. */
function checkDecider({ decision, decider }: ReceiptBody, { acceptRuleApprovals }: Expectation): void {
  if (decision !== "approved" || decider.kind === "human") return;
  if (decider.kind === "rule" && acceptRuleApprovals) return;
  const by = decider.kind === "rule" ? "a rule" : "the service itself";
  throw new ReceiptError("not_decided_by_a_person", `The approval was given by ${by}, not by a person.`);
}

/** The allowance for skew would let a yes of a moment ago answer the next identical request as well. */
function createFirstUseCheck(): (body: ReceiptBody, expected: Expectation) => void {
  let recent = new Map<string, number>();
  let older = recent;
  return ({ request_id }, { askedAt }) => {
    if (askedAt > (recent.get(request_id) ?? older.get(request_id) ?? askedAt)) {
      throw new ReceiptError("decided_before_asked", "The receipt has already answered an earlier request.");
    }
    if (recent.size >= MAX_REMEMBERED_RECEIPTS) [older, recent] = [recent, new Map<string, number>()];
    recent.set(request_id, askedAt);
  };
}
