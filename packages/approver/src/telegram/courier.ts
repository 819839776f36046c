import { backOff } from "./bot.ts";

export interface CourierOptions {
  readonly signal: AbortSignal;
  /** The next call that a chat is owed, worked out afresh from stored state. */
  readonly nextErrand: (chatId: number) => (() => Promise<void>) | undefined;
  /** Called for the first failure of a run. */
  readonly onError: (error: unknown, chatId: number) => void;
}

export interface Courier {
  wake(chatId: number): void;
  /** Resolves once no chat is being served. */
  idle(): Promise<void>;
}

/** Serves each chat in a loop of its own, so that one which is blocked or throttled holds up no other. */
export function createCourier({ signal, nextErrand, onError }: CourierOptions): Courier {
  const rounds = new Map<number, Promise<void>>();

  async function serve(chatId: number): Promise<void> {
    let failures = 0;
    while (!signal.aborted) {
      try {
        const errand = nextErrand(chatId);
        if (!errand) break;
        await errand();
        failures = 0;
      } catch (error) {
        if (failures === 0 && !signal.aborted) onError(error, chatId);
        await backOff(error, failures++, signal);
      }
    }
    // In the same turn as the last look, or a wake between the two would be lost.
    rounds.delete(chatId);
  }

  return {
    wake(chatId) {
      if (!rounds.has(chatId)) rounds.set(chatId, Promise.resolve(chatId).then(serve));
    },
    async idle() {
      await Promise.all(rounds.values());
    },
  };
}
