import { randomBytes } from "node:crypto";
import type { CallbackQuery } from "grammy/types";
import { OUTCOMES } from "./card-message.ts";
import type { Context } from "./context.ts";

const BUTTON = /^(approve|deny|confirm|back):([\w-]+):(\w*)$/;
const NOT_ALLOWED = "You cannot decide this request.";

/** Acts on a press, and returns what to tell the presser. Anyone can send any data, so none of it is trusted. */
export function handlePress(
  { host, tables, warn }: Context,
  { from, message, data = "" }: CallbackQuery,
): string {
  function refuse(reason: string): string {
    warn("approver_refused", { reason, channel: "telegram", telegramUserId: from.id });
    return NOT_ALLOWED;
  }

  const personId = tables.personIn(from.id);
  if (!personId) return refuse("not_linked");
  if (message?.chat.id !== from.id) return refuse("other_chat");

  const [, verb, approvalId, proof] = BUTTON.exec(data) ?? [];
  const card = tables.cardsIn(from.id).find(({ messageId }) => messageId === message.message_id);
  if (!approvalId || (card && card.approvalId !== approvalId)) return refuse("unknown_button");
  const place = { chatId: from.id, messageId: message.message_id, approvalId };

  if (verb === "back") {
    tables.setConfirmation(place, "");
    return "Not approved.";
  }

  const decision = verb === "deny" ? "denied" : "approved";
  const confirmed = verb === "confirm" && proof !== "" && proof === card?.confirmation;
  const result = host.decide({ approvalId, personId, decision, channel: "telegram", confirmed });
  if (result.status === "not_allowed") return NOT_ALLOWED;

  // We may have no record of this message, if Telegram's reply to sending it was lost. It needs editing too.
  if (!card) tables.add(place);
  if (result.status === "needs_confirmation") {
    tables.setConfirmation(place, card?.confirmation || randomBytes(6).toString("hex"));
    return "This is high stakes. Press “Yes, approve” to confirm.";
  }
  const { decision: outcome, decidedBy } = result.approval.outcome;
  if (result.status === "decided") return OUTCOMES[outcome];
  return `Already settled: ${OUTCOMES[outcome]}${decidedBy ? ` by ${decidedBy}` : ""}`;
}
