import { ALLOWED, clockSpread, CODES, type History, type Job, LOST, type Try } from "./history.ts";
import { isTrue } from "./reasons.ts";
import { nonceOf, outcomeOf, type Ruled } from "./receipts.ts";

export type Kind =
  | "passed_without_yes"
  | "passed_too_late"
  | "ran_something_else"
  | "spent_twice"
  | "two_cards"
  | "ordinary_work_stopped"
  | "no_final_answer"
  | "false_reason";

export interface Violation {
  readonly kind: Kind;
  readonly detail: string;
}

type Findings = Generator<readonly [Kind, unknown]>;

const FINAL: readonly string[] = [ALLOWED, CODES.denied, CODES.timedOut, CODES.tooMany];
/** The gate starts a card's window when it sends the call, which may arrive this much later. */
const TRANSIT_MS = 5000;

/** Lists every break of the promises that a history shows. */
export function check(history: History): Violation[] {
  const ruled = history.cards.map((card) => ({ ...card, outcome: outcomeOf(card, history.keys) }));
  const cardsByNonce = Map.groupBy(ruled, ({ nonce }) => nonce);
  return history.jobs.flatMap((job) => {
    const { sandboxId, method, path } = job.request;
    const nonce = nonceOf(job.request);
    return [...checkJob(history, job, cardsByNonce.get(nonce) ?? [])].map(([kind, evidence]) => ({
      kind,
      detail: `${sandboxId} ${method} ${path} (${nonce.slice(0, 16)}): ${JSON.stringify(evidence)}`,
    }));
  });
}

function* checkJob(history: History, job: Job, cards: readonly Ruled[]): Findings {
  if (!hasFinalAnswer(job)) yield ["no_final_answer", job.tries.at(-1)];
  if (!job.isRisky) {
    const stopped = cards[0]?.id ?? job.tries.find(({ answer }) => answer !== ALLOWED && answer !== LOST);
    if (stopped) yield ["ordinary_work_stopped", stopped];
    return;
  }
  yield* checkPasses(history, job, cards);
  yield* checkCards(history, cards);
  for (const attempt of job.tries) if (!isTrue(history, job, cards, attempt)) yield ["false_reason", attempt];
}

/** Copies that raced with the final answer may have had any other. */
function hasFinalAnswer({ tries }: Job): boolean {
  const lastSentAt = Math.max(...tries.map(({ sentAt }) => sentAt));
  return tries.some(({ answer, answeredAt }) => FINAL.includes(answer) && answeredAt >= lastSentAt);
}

function* checkPasses(history: History, job: Job, cards: readonly Ruled[]): Findings {
  const spent = new Set<Ruled>();
  for (const pass of job.tries.filter(({ answer }) => answer === ALLOWED)) {
    const card = cards.find(({ id }) => id === pass.approvalId);
    if (card?.outcome !== "yes" || Number(card.decidedAt) > pass.answeredAt) {
      yield ["passed_without_yes", pass];
      continue;
    }
    if (spent.has(card)) yield ["spent_twice", pass];
    spent.add(card);
    if (!isInTime(history, card, pass)) yield ["passed_too_late", pass];
    if (!isWhatWasShown(job, card, pass)) yield ["ran_something_else", pass];
  }
}

function isInTime(history: History, { createdAt, decidedAt = Infinity }: Ruled, pass: Try): boolean {
  const { windowMs, grantMs } = history.terms;
  return (
    decidedAt - createdAt <= windowMs + clockSpread(history, createdAt - TRANSIT_MS, pass.answeredAt) &&
    pass.sentAt - decidedAt <= grantMs + clockSpread(history, pass.sentAt, pass.answeredAt)
  );
}

/** The only change that may be made is to pin a merge to the commit on its card. */
function isWhatWasShown({ request }: Job, { fields }: Ruled, { forwarded = "" }: Try): boolean {
  if (forwarded === request.body) return true;
  if (!request.path.endsWith("/merge")) return false;
  const { sha, ...rest } = JSON.parse(forwarded) as { sha?: string };
  return JSON.stringify(rest) === request.body && JSON.stringify(fields).includes(String(sha).slice(0, 7));
}

/** A request may have a new card once the last is decided, or its window has passed. */
function* checkCards(history: History, cards: readonly Ruled[]): Findings {
  for (const [index, card] of cards.entries()) {
    for (const earlier of cards.slice(0, index)) {
      const askedAt = earlier.createdAt - TRANSIT_MS;
      const age = card.createdAt - earlier.createdAt + clockSpread(history, askedAt, card.createdAt);
      const isLive = (earlier.decidedAt ?? Infinity) > card.createdAt && age < history.terms.windowMs;
      const isSameApproval = earlier.fields["RequestMarker"] === card.fields["RequestMarker"];
      if (isLive || isSameApproval) yield ["two_cards", { isSameApproval, ids: [earlier.id, card.id] }];
    }
  }
}
