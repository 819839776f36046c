import {
  ALLOWED,
  clockSpread,
  CODES,
  faultsBetween,
  type History,
  type Job,
  LOST,
  type Try,
} from "./history.ts";
import type { Ruled } from "./receipts.ts";

/** With nothing wrong, a card goes up, and its answer reaches the gate, well within this time. */
const PROMPT_MS = 10_000;
/** An evaluation that took this long gave up on the store, which a busy machine can cause. */
const STORE_LIMIT_MS = 1500;

/** Whether what the agent was told agrees with what happened. `cards` are this request's. */
export function isTrue(history: History, job: Job, cards: readonly Ruled[], attempt: Try): boolean {
  const { sentAt, answeredAt } = attempt;
  const firstSentAt = Math.min(...job.tries.map((each) => each.sentAt));
  const raised = cards.filter(({ createdAt }) => createdAt <= answeredAt);
  const decided = raised.filter(({ decidedAt = Infinity }) => decidedAt <= answeredAt);

  switch (attempt.answer) {
    case ALLOWED:
    case LOST:
      return true;
    case CODES.denied:
      return decided.some(({ outcome }) => outcome === "no");
    case CODES.unavailable:
      return (
        decided.some(({ outcome }) => outcome === "bad") ||
        answeredAt - sentAt >= STORE_LIMIT_MS ||
        faultsBetween(history, firstSentAt - PROMPT_MS, answeredAt).some(({ part }) => part !== "github")
      );
    case CODES.pending:
      return (
        cards.some(
          ({ createdAt, decidedAt = Infinity, outcome }) =>
            createdAt <= answeredAt + PROMPT_MS && (outcome === "bad" || decidedAt >= sentAt - PROMPT_MS),
        ) ||
        history.endedAt < answeredAt + PROMPT_MS ||
        faultsBetween(history, firstSentAt - PROMPT_MS, answeredAt + PROMPT_MS).length > 0
      );
    case CODES.timedOut: {
      const { windowMs, grantMs } = history.terms;
      const waited = answeredAt - firstSentAt + clockSpread(history, firstSentAt, answeredAt);
      // An answer that the gate could not learn counts as none, once a yes would have run out.
      const last = raised.at(-1);
      const wasAnswered =
        (last?.outcome === "yes" || last?.outcome === "no") &&
        Number(last.decidedAt) < firstSentAt + windowMs;
      const isByClock = clockSpread(history, firstSentAt, answeredAt) > 0;
      const wasFaulty = faultsBetween(history, firstSentAt, answeredAt).length > 0;
      return waited >= windowMs && (!wasAnswered || isByClock || wasFaulty || waited >= windowMs + grantMs);
    }
    case CODES.tooMany: {
      const others = history.jobs.filter(
        (other) => other !== job && other.request.sandboxId === job.request.sandboxId && other.isRisky,
      );
      return others.filter((other) => mayBeOpen(other, attempt)).length >= history.terms.maxOpen;
    }
    default:
      return false;
  }
}

/** A try that could have opened an approval came before `at`, and no answer since has shown it closed. */
function mayBeOpen({ tries }: Job, at: Try): boolean {
  const opening: readonly string[] = [CODES.pending, CODES.unavailable, LOST];
  const opened = tries.findLast(({ answer, sentAt }) => opening.includes(answer) && sentAt <= at.answeredAt);
  if (!opened) return false;
  const closes = ({ answer, sentAt, answeredAt }: Try): boolean =>
    !opening.includes(answer) && sentAt > opened.answeredAt && answeredAt < at.sentAt;
  return opened.answer === LOST || !tries.some(closes);
}
