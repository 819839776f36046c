import { randomBytes, randomUUID } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import { json } from "node:stream/consumers";
import { listenOnLoopback } from "../oked/listener.ts";
import { createChats, type MessageCall } from "./chats.ts";
import { badRequest, Refusal, tooManyRequests } from "./refusal.ts";
import type { Fault, Json, Refused, Telegram } from "./types.ts";
import { createUpdates, type PollCall } from "./updates.ts";

export { parseHtml } from "./html.ts";
export type * from "./types.ts";

const BOT = { id: 7000000001, is_bot: true, first_name: "Approvals", username: "approvals_test_bot" };
const MAX_ANSWER_UNITS = 200;

type Call = MessageCall & PollCall & { readonly callback_query_id?: string };

const user = (id: number): Json => ({ id, is_bot: false, first_name: `User ${id}` });
const message = (id: number, chatId: number): Json => ({
  message_id: id,
  date: Math.floor(Date.now() / 1000),
  chat: { id: chatId, type: chatId < 0 ? "group" : "private" },
});

/**
 * A stand-in for the part of Telegram's Bot API that the approver uses, with its limits and HTML rules.
 *
 * @example
 * const telegram = await startTelegram();
 * telegram.say(42, `/start ${code}`);
 * const answer = await telegram.press(42, card, card.buttons[0].callback_data);
 */
export async function startTelegram(): Promise<Telegram> {
  const token = `${BOT.id}:${randomBytes(26).toString("base64url")}`;
  const chats = createChats();
  const updates = createUpdates();
  const presses = new Map<string, (answer: string) => void>();
  const faults = new Map<string, Fault>();
  const refused: Refused[] = [];

  function perform(method: string, call: Call): unknown {
    switch (method) {
      case "getMe":
        return BOT;
      case "getUpdates":
        return updates.poll(call);
      case "sendMessage":
        return message(chats.send(call).id, call.chat_id);
      case "editMessageText":
        return message(chats.edit(call).id, call.chat_id);
      case "answerCallbackQuery":
        return answer(call);
      default:
        throw new Refusal(404, "Not Found");
    }
  }

  function answer({ callback_query_id: id = "", text = "" }: Call): boolean {
    const resolve = presses.get(id);
    if (!resolve) throw badRequest("query is too old and response timeout expired or query ID is invalid");
    if (text.length > MAX_ANSWER_UNITS) throw badRequest("MESSAGE_TOO_LONG");
    resolve(text);
    return presses.delete(id);
  }

  function meet(method: string, { chat_id }: Call): Fault {
    const fault = faults.get(method);
    if (!fault || fault.times === 0 || (fault.chatId ?? chat_id) !== chat_id) return {};
    if (fault.times) faults.set(method, { ...fault, times: fault.times - 1 });
    if (fault.retryAfter) {
      chats.hold(chat_id, fault.retryAfter);
      throw tooManyRequests(fault.retryAfter);
    }
    if (fault.status) throw new Refusal(fault.status, fault.description ?? "Injected");
    return fault;
  }

  async function serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const [, bot, method = ""] = (request.url ?? "").split("/");
    const call = (await json(request).catch(() => ({}))) as Call;
    response.setHeader("content-type", "application/json");
    try {
      if (bot !== `bot${token}`) throw new Refusal(401, "Unauthorized");
      const { hang, dropReply } = meet(method, call);
      if (hang) return;
      const result = await perform(method, call);
      if (dropReply) response.destroy();
      else response.end(JSON.stringify({ ok: true, result }));
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      const { status, message: description, retryAfter } = error;
      if (!response.destroyed) refused.push({ method, status, description });
      const parameters = retryAfter && { retry_after: retryAfter };
      response
        .writeHead(status)
        .end(JSON.stringify({ ok: false, error_code: status, description, parameters }));
    }
  }

  const listener = await listenOnLoopback(serve);
  return {
    ...listener,
    token,
    refused,
    messages: (chatId) => [...(chats.messages(chatId)?.values() ?? [])],
    say(userId, text, chatId = userId) {
      chats.open(chatId);
      updates.push({ message: { ...message(0, chatId), from: user(userId), text } });
    },
    press(userId, { id: messageId, chatId }, data) {
      const id = randomUUID();
      const query = { id, from: user(userId), chat_instance: `${chatId}`, data };
      updates.push({ callback_query: { ...query, message: message(messageId, chatId) } });
      return new Promise((resolve) => presses.set(id, resolve));
    },
    remove: ({ id, chatId }) => void chats.messages(chatId)?.delete(id),
    fail: (method, fault) => void faults.set(method, fault),
    heal: () => faults.clear(),
    close: listener.stop,
  };
}
