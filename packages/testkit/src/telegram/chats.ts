import { parseHtml, parsePlain } from "./html.ts";
import { badRequest, Refusal, tooManyRequests } from "./refusal.ts";
import type { Button, Message } from "./types.ts";

const MAX_TEXT_UNITS = 4096;
const MAX_ENTITIES = 100;
const MAX_CALLBACK_BYTES = 64;
/** A chat takes about one message a second, after a short burst. */
const CHAT_INTERVAL_MS = 1000;
const CHAT_BURST = 20;

export interface MessageCall {
  readonly chat_id: number;
  readonly message_id?: number;
  readonly text?: string;
  readonly parse_mode?: string;
  readonly link_preview_options?: { readonly is_disabled?: boolean };
  readonly reply_markup?: { readonly inline_keyboard?: Button[][] };
}

interface Chat {
  readonly messages: Map<number, Message>;
  /** When the messages so far would have been sent, had they come at the steady rate. */
  paidUntil: number;
  heldUntil: number;
}

export interface Chats {
  /** A bot may write only where somebody wrote first. */
  open(chatId: number): void;
  messages(chatId: number): Map<number, Message> | undefined;
  hold(chatId: number, seconds: number): void;
  send(call: MessageCall): Message;
  edit(call: MessageCall): Message;
}

export function createChats(): Chats {
  const chats = new Map<number, Chat>();
  let lastId = 0;

  function admit(chatId: number): Chat {
    const chat = chats.get(chatId);
    if (!chat) throw new Refusal(403, "Forbidden: bot can't initiate conversation with a user");
    const now = Date.now();
    const wait = Math.max(chat.heldUntil, chat.paidUntil - CHAT_BURST * CHAT_INTERVAL_MS) - now;
    if (wait > 0) throw tooManyRequests(Math.ceil(wait / 1000));
    chat.paidUntil = Math.max(chat.paidUntil, now) + CHAT_INTERVAL_MS;
    return chat;
  }

  return {
    open(chatId) {
      if (!chats.has(chatId)) chats.set(chatId, { messages: new Map(), paidUntil: 0, heldUntil: 0 });
    },
    messages: (chatId) => chats.get(chatId)?.messages,
    hold(chatId, seconds) {
      const chat = chats.get(chatId);
      if (chat) chat.heldUntil = Date.now() + seconds * 1000;
    },
    send(call) {
      const { messages } = admit(call.chat_id);
      const message = { ...contentOf(call), id: ++lastId, chatId: call.chat_id };
      messages.set(message.id, message);
      return message;
    },
    edit(call) {
      const message = admit(call.chat_id).messages.get(call.message_id ?? 0);
      if (!message) throw badRequest("message to edit not found");
      const content = contentOf(call);
      if (
        content.html === message.html &&
        JSON.stringify(content.buttons) === JSON.stringify(message.buttons)
      ) {
        throw badRequest("message is not modified");
      }
      return Object.assign(message, content);
    },
  };
}

function contentOf(call: MessageCall): Omit<Message, "id" | "chatId"> {
  const html = call.text ?? "";
  if (!html.isWellFormed()) throw badRequest("strings must be encoded in UTF-8");
  if (call.parse_mode && call.parse_mode !== "HTML") throw badRequest("the stand-in knows only HTML");
  const { text, entities, autoLinks } = call.parse_mode ? parseHtml(html) : parsePlain(html);
  if (!text.trim()) throw badRequest("message text is empty");
  if (text.length > MAX_TEXT_UNITS) throw badRequest("message is too long");
  if (entities > MAX_ENTITIES) throw badRequest("ENTITIES_TOO_LONG");

  const buttons = call.reply_markup?.inline_keyboard?.flat() ?? [];
  for (const { url, callback_data = "" } of buttons) {
    const bytes = Buffer.byteLength(callback_data);
    if (url === undefined && (bytes < 1 || bytes > MAX_CALLBACK_BYTES))
      throw badRequest("BUTTON_DATA_INVALID");
    if (url !== undefined && !/^https?:\/\/[\w-]+\.\S+$/.test(url)) throw badRequest("BUTTON_URL_INVALID");
  }
  return { html, text, buttons, autoLinks, previews: !call.link_preview_options?.is_disabled };
}
