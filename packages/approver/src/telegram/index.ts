import { setMaxListeners } from "node:events";
import type { Update } from "grammy/types";
import { messageOf } from "../errors.ts";
import type { StartSurface } from "../surface.ts";
import { throttle } from "../throttle.ts";
import { backOff, createBot, isRejection, type TelegramOptions } from "./bot.ts";
import type { Context } from "./context.ts";
import { createCourier } from "./courier.ts";
import { createErrands } from "./errands.ts";
import { createLinker } from "./linking.ts";
import { poll } from "./poll.ts";
import { handlePress } from "./presses.ts";
import { openTables } from "./tables.ts";

/** A reply to a press or a message matters only for a few seconds, and is not stored. */
const REPLY_TRIES = 3;

/**
 * Sends cards to the private chats of linked people, and takes their decisions. It polls, so it needs no
 * public address. The token is not checked at start: a wrong one is logged as `telegram_error`.
 *
 * @example await startApprover({ listen, dataFile, log, surfaces: [createTelegramSurface({ token })] });
 */
export function createTelegramSurface(options: TelegramOptions): StartSurface {
  return (host) => {
    const stop = new AbortController();
    const { signal } = stop;
    setMaxListeners(0, signal);

    const bot = createBot(options, signal);
    const tables = openTables(host, /^\d+(?=:)/.exec(options.token)?.[0] ?? "");
    const pending = new Map(host.pending().map(({ id, group }) => [id, group]));
    const warn = throttle(host.log);
    const onError = (error: unknown, chatId?: number): void =>
      warn("telegram_error", { telegramUserId: chatId ?? null, error: messageOf(error) });
    const context: Context = { host, tables, bot, pending, warn, onError };

    const courier = createCourier({ signal, onError, nextErrand: createErrands(context) });
    const wakeAll = (): void => tables.chats().forEach((chatId) => courier.wake(chatId));
    const link = createLinker(context);

    async function reply(call: () => Promise<unknown>): Promise<void> {
      for (let failures = 0; failures < REPLY_TRIES && !signal.aborted; failures++) {
        try {
          await call();
          return;
        } catch (error) {
          if (failures === 0 && !signal.aborted) onError(error);
          if (isRejection(error)) return;
          await backOff(error, failures, signal);
        }
      }
    }

    function attempt<T>(act: () => T): T | string {
      try {
        return act();
      } catch (error) {
        onError(error);
        return "That could not be recorded. Try again.";
      }
    }

    function handle({ callback_query: press, message }: Update): void {
      if (press) {
        const answer = attempt(() => handlePress(context, press));
        void reply(() => bot.answer(press.id, answer));
        courier.wake(press.from.id);
      } else if (message) {
        const html = attempt(() => link(message));
        if (!html) return;
        void reply(() => bot.send(message.chat.id, { html }));
        courier.wake(message.chat.id);
      }
    }

    const polling = poll(bot, { signal, handle, onError });
    wakeAll();
    return {
      onAsked({ id, group }) {
        pending.set(id, group);
        wakeAll();
      },
      onSettled({ id }) {
        pending.delete(id);
        wakeAll();
      },
      async close() {
        stop.abort();
        await Promise.all([polling, courier.idle()]);
      },
    };
  };
}
