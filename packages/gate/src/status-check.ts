import { type FindOptions, ServiceError } from "@oked-openshell/client";
import { type Context, messageOf, record } from "./context.ts";
import { type Asked, clientFor, logDecision, settle } from "./outcome.ts";
import { msSince } from "./time.ts";

export type Finding = "absent" | "pending" | "decided" | "unreachable";

/** Asks the service what became of an approval, and records what it says. Throws only if the store fails. */
export async function checkStatus(context: Context, entry: Asked, signal: AbortSignal): Promise<Finding> {
  const { requestHash } = entry;
  const started = performance.now();
  try {
    return await check(context, entry, signal);
  } catch (error) {
    if (signal.aborted) return "unreachable";
    if (!(error instanceof ServiceError)) throw error;
    const ms = msSince(started);
    context.log("status_check_failed", {
      requestHash,
      approvalId: entry.approvalId,
      ms,
      error: messageOf(error),
    });
    await record(context, entry, { type: "trouble", since: context.now() });
    return "unreachable";
  }
}

/** Finds the approval's id by its marker, and records it. Null if a full pending list may be hiding it. */
export async function identify(
  context: Context,
  entry: Asked,
  how: Omit<FindOptions, "wasRaised">,
): Promise<string | null | undefined> {
  const options = { ...how, wasRaised: entry.isRaised };
  const approvalId = await clientFor(context, entry).find(entry.marker, entry.question.askedAt, options);
  if (approvalId && (await record(context, entry, { type: "reached", approvalId }))) {
    const msFromStart = context.now() - entry.createdAt;
    context.log("approval_created", { requestHash: entry.requestHash, approvalId, msFromStart });
  }
  return approvalId;
}

async function check(context: Context, entry: Asked, signal: AbortSignal): Promise<Finding> {
  // Read first: a "no decision" proves a timeout only if the question was put after the deadline.
  const checkedAt = context.now();
  const approvalId = entry.approvalId ?? (await identify(context, entry, { signal }));
  if (approvalId === null && !entry.isRaised)
    throw new ServiceError("The pending list is full, so it cannot show whether the card went up.");
  if (typeof approvalId === "string") {
    const answer = entry.unverified
      ? { approvalId, decision: entry.unverified, receipt: entry.receipt }
      : await clientFor(context, entry).status(approvalId, { signal });
    if (answer) {
      await settle(context, entry, { ...answer, approvalId });
      return "decided";
    }
  }
  if (approvalId !== undefined && entry.troubleSince !== null)
    await record(context, entry, { type: "reached", approvalId });

  const timedOut =
    checkedAt >= entry.question.deadline && (await record(context, entry, { type: "undecided", checkedAt }));
  if (!timedOut) return approvalId === undefined ? "absent" : "pending";
  logDecision(context, timedOut);
  return "decided";
}
