import { setTimeout as sleep } from "node:timers/promises";
import type { InlineKeyboardButton, Update } from "grammy/types";
import type { Api, GrammyError, HttpError } from "grammy/web";

const POLL_SECONDS = 25;
/** Longer than a poll, so that only a dead connection meets it. */
const POLL_TIMEOUT_SECONDS = 35;
const CALL_TIMEOUT_SECONDS = 10;
const FIRST_RETRY_MS = 250;
const MAX_RETRY_MS = 30_000;

export interface TelegramOptions {
  readonly token: string;
  /** Another Bot API server than Telegram's own. */
  readonly apiUrl?: string | undefined;
}

export interface Content {
  readonly html: string;
  readonly buttons?: InlineKeyboardButton[];
}

/** Unlike grammy's errors, this holds neither the URL, which has the token in it, nor the message. */
export class TelegramError extends Error {
  /** Undefined when Telegram did not answer. */
  readonly status: number | undefined;
  readonly retryAfterMs: number | undefined;

  constructor(message: string, status?: number, retryAfterSeconds?: number) {
    super(message);
    this.status = status;
    this.retryAfterMs = retryAfterSeconds && retryAfterSeconds * 1000;
  }
}

/** Telegram will refuse this call however often it is made. */
export function isRejection(error: unknown): error is TelegramError {
  return error instanceof TelegramError && error.status === 400;
}

/** The calls that we make. Each is tried once, and fails with `TelegramError`. */
export interface Bot {
  poll(offset: number): Promise<Update[]>;
  /** Resolves to the message's id. */
  send(chatId: number, content: Content): Promise<number>;
  edit(chatId: number, messageId: number, content: Content): Promise<void>;
  answer(queryId: string, text: string): Promise<void>;
}

/** grammy's types name the signal of its Node polyfill, where its web build takes the standard one. */
type GrammySignal = Parameters<Api["getMe"]>[0];

export function createBot({ token, apiUrl }: TelegramOptions, stopped: AbortSignal): Bot {
  const signal = stopped as unknown as GrammySignal;

  async function call<T>(use: (api: Api) => Promise<T>, timeoutSeconds = CALL_TIMEOUT_SECONDS): Promise<T> {
    // The web build uses Node's own fetch. The other brings node-fetch, which breaks when it is bundled.
    const grammy = await import("grammy/web");
    try {
      return await use(new grammy.Api(token, { apiRoot: apiUrl?.replace(/\/+$/, ""), timeoutSeconds }));
    } catch (error) {
      throw withoutSecrets(error as GrammyError | HttpError, token);
    }
  }

  return {
    poll(offset) {
      const options = {
        offset,
        timeout: POLL_SECONDS,
        allowed_updates: ["message", "callback_query"],
      } as const;
      return call((api) => api.getUpdates(options, signal), POLL_TIMEOUT_SECONDS);
    },
    async send(chatId, content) {
      const sent = await call((api) => api.sendMessage(chatId, content.html, optionsFor(content), signal));
      return sent.message_id;
    },
    async edit(chatId, messageId, content) {
      await call((api) => api.editMessageText(chatId, messageId, content.html, optionsFor(content), signal));
    },
    async answer(queryId, text) {
      await call((api) => api.answerCallbackQuery(queryId, { text }, signal));
    },
  };
}

function optionsFor({ buttons }: Content): Parameters<Api["editMessageText"]>[3] {
  return {
    parse_mode: "HTML",
    link_preview_options: { is_disabled: true },
    reply_markup: { inline_keyboard: buttons ? [buttons] : [] },
  };
}

function withoutSecrets(error: GrammyError | HttpError, token: string): TelegramError {
  if (!("error_code" in error)) {
    const code = (error.error as { cause?: { code?: string } } | undefined)?.cause?.code;
    return new TelegramError(`Telegram did not answer${code ? ` (${code})` : ""}.`);
  }
  // A proxy's error may quote the URL. The part of a token before its colon is public.
  const reason = `${error.description}`
    .replaceAll(token.slice(token.indexOf(":") + 1), "[token]")
    .slice(0, 200);
  const message = `Telegram answered ${error.error_code} to ${error.method}: ${reason}`;
  return new TelegramError(message, error.error_code, error.parameters.retry_after);
}

/** Waits as long as Telegram asked, or longer with each failure in a row. It ends early when `signal` does. */
export async function backOff(error: unknown, failures: number, signal: AbortSignal): Promise<void> {
  const asked = error instanceof TelegramError ? error.retryAfterMs : undefined;
  const ms = asked ?? Math.min(FIRST_RETRY_MS * 2 ** failures, MAX_RETRY_MS);
  await sleep(ms, undefined, { signal }).catch(() => undefined);
}
