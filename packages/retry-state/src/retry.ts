import { type Entry, ENTRY_TTL_MS, type Opening, revise } from "./entry.ts";
import { isOutOfPatience, isPastHope, PREPARING_TTL_MS } from "./patience.ts";

/** A timeout is repeated this long, so that a loop of retries stops rather than raising card after card. */
const TIMEOUT_REPEAT_MS = 60_000;
/** A closed entry only has to outlast the clock skew within which an old receipt looks new. */
const CLOSED_TTL_MS = 5 * 60_000;
const EARLIER_IDS_KEPT = 8;

/** What the facts at hand say about the request: a missing fact leaves it `undecided`. */
export type Standing = "passes" | "undecided" | "needs_person";

/** The agent sent the request, for the first time or again. */
export interface Tried {
  readonly type: "tried";
  readonly standing: Standing;
  /** Used if a new approval starts. */
  readonly opening: Opening;
}

/** The two grants are good only once the entry that comes with them is stored. */
export type Reply =
  | "pass"
  | "human_grant"
  | "classifier_grant"
  | "pending"
  | "denied"
  | "timed_out"
  | "unavailable";

export interface Step {
  /** The same object as before when nothing changed. */
  readonly entry: Entry | undefined;
  /** For `tried` alone. */
  readonly reply?: Reply;
}

export function onTry(entry: Entry | undefined, event: Tried, now: number): Required<Step> {
  const answer = entry && now < entry.expiresAt ? answerFrom(entry, event.standing, now) : undefined;
  if (answer) return answer;
  if (event.standing === "passes") return { entry, reply: "pass" };
  return { entry: open(event.opening, entry, now), reply: "pending" };
}

/** Undefined when the entry has no more say about the request. */
function answerFrom(entry: Entry, standing: Standing, now: number): Required<Step> | undefined {
  const isGrantValid = entry.decidedAt !== null && now <= entry.decidedAt + entry.grantMs;
  switch (entry.status) {
    case "preparing":
      if (standing === "passes") return close(entry, "classifier_grant", now);
      return isOutOfPatience(entry, now) ? close(entry, "unavailable", now) : { entry, reply: "pending" };
    // Once a person has been asked, their answer stands, whatever later lookups say.
    case "waiting":
      return whileWaiting(entry, now);
    case "approved":
      return isGrantValid ? close(entry, "human_grant", now) : undefined;
    case "denied":
      return now < entry.createdAt + ENTRY_TTL_MS ? { entry, reply: "denied" } : undefined;
    case "cleared":
      return isGrantValid && standing !== "needs_person" ? close(entry, "classifier_grant", now) : undefined;
    case "timed_out":
      if (standing === "passes") return undefined;
      if (entry.toldAt === null) return { entry: revise(entry, { toldAt: now }), reply: "timed_out" };
      return now < entry.toldAt + TIMEOUT_REPEAT_MS ? { entry, reply: "timed_out" } : undefined;
    case "failed":
      return standing === "passes" ? undefined : close(entry, "unavailable", now);
    case "closed":
      return undefined;
  }
}

/** An outage never ends the approval: a card may exist, and asking afresh would raise a second. */
function whileWaiting(entry: Entry, now: number): Required<Step> {
  if (isPastHope(entry, now)) {
    return { entry: revise(entry, { status: "timed_out", toldAt: now }), reply: "timed_out" };
  }
  const isLate = entry.question !== null && now > entry.question.deadline;
  if (isLate && entry.troubleSince !== null) return { entry, reply: "unavailable" };
  if (isOutOfPatience(entry, now))
    return { entry: revise(entry, { troubleSince: null }), reply: "unavailable" };
  return { entry, reply: "pending" };
}

function close(entry: Entry, reply: Reply, now: number): Required<Step> {
  return { entry: revise(entry, { status: "closed", receipt: null, expiresAt: now + CLOSED_TTL_MS }), reply };
}

function open(opening: Opening, replaced: Entry | undefined, now: number): Entry {
  const earlierIds = replaced?.earlierIds ?? [];
  return {
    ...opening,
    revision: 1,
    status: "preparing",
    createdAt: now,
    expiresAt: now + PREPARING_TTL_MS,
    question: null,
    isRaised: false,
    approvalId: null,
    earlierIds: replaced?.approvalId
      ? [replaced.approvalId, ...earlierIds].slice(0, EARLIER_IDS_KEPT)
      : earlierIds,
    unverified: null,
    receipt: null,
    receiptId: null,
    decidedAt: null,
    refusedAt: replaced?.refusedAt ?? null,
    troubleSince: null,
    toldAt: null,
  };
}
