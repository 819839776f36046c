import type { Message } from "grammy/types";
import { createAttemptCounter, MAX_ATTEMPTS_PER_USER } from "./attempts.ts";
import type { Context } from "./context.ts";
import { inline } from "./html.ts";

const HOW_TO_LINK =
  "Run <code>oked-openshell approver telegram-code</code> and send me the code that it prints.";
const LEADING_COMMAND = /^\s*\/\S*/;

/** Returns a function that reads a message as a one-time code, and gives the HTML to reply with, if any. */
export function createLinker({ host, tables, warn }: Context): (message: Message) => string | undefined {
  const countAttempt = createAttemptCounter();

  return ({ from, chat, text = "" }) => {
    // In a group, the cards would be shown to everyone in it.
    if (chat.type !== "private" || from?.id !== chat.id) return undefined;
    const who = { channel: "telegram", telegramUserId: from.id };

    const attempt = countAttempt(from.id);
    if (attempt > MAX_ATTEMPTS_PER_USER) {
      warn("approver_refused", { reason: "too_many_attempts", ...who });
      return attempt === MAX_ATTEMPTS_PER_USER + 1 ? "Too many tries. Wait ten minutes." : undefined;
    }

    const code = text.replace(LEADING_COMMAND, "").trim();
    const person = code ? host.redeemLinkCode(code) : undefined;
    if (person) {
      tables.link(chat.id, person.id);
      host.log("approver_linked", { person: person.name, ...who });
      return `Linked to ${inline(person.name, 64, "b")}. Requests for your groups will arrive here.`;
    }
    if (code) warn("approver_refused", { reason: "bad_link_code", ...who });
    if (tables.personIn(chat.id)) return "This account is linked. Decide with the buttons on a card.";
    return code ? `That code is wrong, used or too old. ${HOW_TO_LINK}` : HOW_TO_LINK;
  };
}
