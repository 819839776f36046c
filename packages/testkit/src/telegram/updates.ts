import { Refusal } from "./refusal.ts";
import type { Json } from "./types.ts";

export interface PollCall {
  readonly offset?: number;
  readonly limit?: number;
  readonly timeout?: number;
}

/** An update is repeated until a poll's `offset` passes it, and a new poll ends the one before it. */
export interface Updates {
  push(update: Json): void;
  poll(call: PollCall): Promise<Json[]>;
}

export function createUpdates(): Updates {
  let queue: { update_id: number }[] = [];
  let lastId = 1000;
  let waiting: PromiseWithResolvers<void> | undefined;

  return {
    push(update) {
      queue.push({ ...update, update_id: ++lastId });
      waiting?.resolve();
    },
    async poll({ offset = 0, limit = 100, timeout = 0 }) {
      waiting?.reject(new Refusal(409, "Conflict: terminated by other getUpdates request"));
      queue = queue.filter(({ update_id }) => update_id >= offset);
      if (queue.length === 0 && timeout > 0) {
        waiting = Promise.withResolvers();
        const timer = setTimeout(waiting.resolve, timeout * 1000).unref();
        await waiting.promise.finally(() => clearTimeout(timer));
      }
      return queue.slice(0, limit);
    },
  };
}
