import type { Update } from "grammy/types";
import { backOff, type Bot } from "./bot.ts";

export interface PollOptions {
  readonly signal: AbortSignal;
  /** Must not throw. */
  readonly handle: (update: Update) => void;
  /** Called for the first failure of a run. */
  readonly onError: (error: unknown) => void;
}

/**
 * Polls until `signal` aborts. Telegram repeats an update until a later poll confirms it, so a crash loses
 * none, and handling one twice is harmless. grammy's own loop is not used: it gives up on 401 and 409, and
 * prints errors that hold the token.
 */
export async function poll(bot: Bot, { signal, handle, onError }: PollOptions): Promise<void> {
  let offset = 0;
  let failures = 0;
  while (!signal.aborted) {
    try {
      const updates = await bot.poll(offset);
      failures = 0;
      for (const update of updates) handle(update);
      // With nothing left to confirm, start over: after a quiet week Telegram numbers updates afresh.
      offset = (updates.at(-1)?.update_id ?? -1) + 1;
      // A server that does not hold polls must not set us spinning.
      if (updates.length === 0) await backOff(undefined, 0, signal);
    } catch (error) {
      if (failures === 0 && !signal.aborted) onError(error);
      await backOff(error, failures++, signal);
    }
  }
}
