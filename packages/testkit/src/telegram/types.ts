export type Json = Record<string, unknown>;

export interface Button {
  readonly text: string;
  readonly callback_data?: string;
  readonly url?: string;
}

/** A message from the bot, as it looks now. */
export interface Message {
  readonly id: number;
  readonly chatId: number;
  /** What a person reads, once tags and entities are parsed. */
  text: string;
  html: string;
  buttons: Button[];
  /** The addresses, commands and mentions that Telegram would make tappable by itself. */
  autoLinks: string[];
  /** Whether Telegram may fetch and show a link's preview. */
  previews: boolean;
}

export type Method = "getMe" | "getUpdates" | "sendMessage" | "editMessageText" | "answerCallbackQuery";

export interface Fault {
  /** How many calls meet it. By default all do, until `heal`. */
  readonly times?: number;
  /** Only calls about this chat meet it. */
  readonly chatId?: number;
  readonly status?: number;
  readonly description?: string;
  /** With status 429: seconds, during which the chat's calls are refused too. */
  readonly retryAfter?: number;
  /** Never answers. */
  readonly hang?: boolean;
  /** Does what was asked, and then cuts the connection. */
  readonly dropReply?: boolean;
}

export interface Refused {
  readonly method: string;
  readonly status: number;
  readonly description: string;
}

export interface Telegram {
  readonly url: string;
  readonly token: string;
  /** Every call that was answered with an error, injected or earned. */
  readonly refused: readonly Refused[];
  /** The bot's messages in a chat, oldest first. A user's private chat has the user's id. */
  messages(chatId: number): Message[];
  /** A user writes to the bot: in private, or in the group of a negative `chatId`. */
  say(userId: number, text: string, chatId?: number): void;
  /** A user presses a button, or sends data of their own. Resolves to the text of the bot's answer. */
  press(userId: number, message: Pick<Message, "id" | "chatId">, data: string): Promise<string>;
  /** The user deletes a message of the bot's. */
  remove(message: Message): void;
  /** Replaces the method's fault. */
  fail(method: Method, fault: Fault): void;
  heal(): void;
  /** Refuses connections, keeping all state, until `restart` listens on the same port. */
  stop(): Promise<void>;
  restart(): Promise<void>;
  close(): Promise<void>;
}
