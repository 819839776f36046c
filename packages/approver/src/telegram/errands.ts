import { covers } from "../store/people.ts";
import type { Approval } from "../surface.ts";
import { isRejection } from "./bot.ts";
import { cardMessage } from "./card-message.ts";
import type { Context } from "./context.ts";
import type { CourierOptions } from "./courier.ts";
import type { SentCard } from "./tables.ts";

/**
 * What a chat is owed is the difference between the approvals and the messages that we have recorded. There
 * is no queue to lose: an outage or a crash leaves the difference in place.
 */
export function createErrands({
  host,
  tables,
  bot,
  pending,
  onError,
}: Context): CourierOptions["nextErrand"] {
  /** Cards that Telegram called malformed. Trying again would only hold up those behind them. */
  const rejected = new Map<number, Set<string>>();

  async function send(chatId: number, approvalId: string): Promise<void> {
    try {
      const messageId = await bot.send(chatId, cardMessage(approvalOf(approvalId), "", host.publicUrl));
      tables.add({ chatId, messageId, approvalId });
    } catch (error) {
      if (!isRejection(error)) throw error;
      const earlier = [...(rejected.get(chatId) ?? [])].filter((id) => pending.has(id));
      rejected.set(chatId, new Set(earlier).add(approvalId));
      onError(error, chatId);
    }
  }

  async function edit(card: SentCard): Promise<void> {
    const approval = approvalOf(card.approvalId);
    try {
      await bot.edit(card.chatId, card.messageId, cardMessage(approval, card.confirmation, host.publicUrl));
    } catch (error) {
      // The message says this already, or has been deleted.
      if (!isRejection(error)) throw error;
      if (!error.message.includes("message is not modified")) onError(error, card.chatId);
    }
    if (approval.outcome) tables.forget(card);
    else tables.markShown(card);
  }

  function approvalOf(id: string): Approval {
    const approval = host.approval(id);
    if (!approval) throw new Error(`Approval ${id} is not in the approver's file.`);
    return approval;
  }

  return (chatId) => {
    const person = host.person(tables.personIn(chatId) ?? "");
    if (!person) return undefined;
    const cards = tables.cardsIn(chatId);
    const outdated = cards.find(({ isStale, approvalId }) => isStale || !pending.has(approvalId));
    if (outdated) return () => edit(outdated);

    const sent = new Set(cards.map(({ approvalId }) => approvalId));
    for (const [id, group] of pending) {
      if (covers(person.groups, group) && !sent.has(id) && !rejected.get(chatId)?.has(id))
        return () => send(chatId, id);
    }
    return undefined;
  };
}
