import { type ApprovalRequest, ServiceError } from "@oked-openshell/client";
import { PATIENCE_MS } from "@oked-openshell/retry-state";
import { type Context, messageOf, record } from "./context.ts";
import { type Asked, clientFor, fail, logFailure, settle } from "./outcome.ts";

/** The service's own clock decides when it times out, so the call outlasts our window. */
const HOLD_MARGIN_MS = 2 * 60_000;

/** The one call that raises a card and waits for its answer. */
export interface HeldCall {
  /** Whether the service has said that the card exists. */
  readonly isAccepted: () => boolean;
  /** Whether the answer has arrived. It is recorded by the time that the call has `ended`. */
  readonly isAnswered: () => boolean;
  /** Resolves once the call's end is recorded. Rejects only if the store fails. */
  readonly ended: Promise<void>;
}

export interface HoldOptions {
  readonly signal: AbortSignal;
  readonly onAccepted: () => void;
  /** False once nobody watches the approval, so that the call's failure is no news. */
  readonly isWatched: () => boolean;
}

export function holdCall(
  context: Context,
  entry: Asked,
  request: ApprovalRequest,
  options: HoldOptions,
): HeldCall {
  const { requestHash, question } = entry;
  const silence = new AbortController();
  const timer = setTimeout(() => silence.abort(), PATIENCE_MS);
  let isAccepted = false;
  let isAnswered = false;

  function onAccepted(): void {
    clearTimeout(timer);
    isAccepted = true;
    context.log("approval_created", {
      requestHash,
      approvalId: null,
      msFromStart: context.now() - entry.createdAt,
    });
    options.onAccepted();
  }

  async function onFailure(error: unknown): Promise<void> {
    if (!options.isWatched()) return;
    const mayExist = isAccepted || !(error instanceof ServiceError) || error.mayExist;
    if (!mayExist && error.permanent) return fail(context, entry, error);
    if (mayExist)
      context.log("approval_lost", { requestHash, approvalId: entry.approvalId, error: messageOf(error) });
    else logFailure(context, entry, error);
    if (isAccepted) await record(context, entry, { type: "reached", approvalId: null });
    await record(context, entry, { type: "trouble", since: isAccepted ? context.now() : question.askedAt });
    if (!mayExist) await record(context, entry, { type: "not_raised", askedAt: question.askedAt });
  }

  async function hold(): Promise<void> {
    const holdMs = context.settings.pendingWindowMs + HOLD_MARGIN_MS;
    const signal = AbortSignal.any([options.signal, silence.signal]);
    try {
      const answer = await clientFor(context, entry).ask(request, { holdMs, signal, onAccepted });
      isAnswered = true;
      await settle(context, entry, answer);
    } catch (error) {
      await onFailure(error);
    } finally {
      clearTimeout(timer);
    }
  }

  return { isAccepted: () => isAccepted, isAnswered: () => isAnswered, ended: hold() };
}
