import { setTimeout as sleep } from "node:timers/promises";
import type { Logger } from "../ops/logger.ts";

// Together these stay below the ten seconds after which Docker kills a container.
/** For calls in flight. The slowest evaluation that a config allows takes 5.5 s. */
const DRAIN_MS = 6000;
/** For handing approvals over and closing the store. */
const CLOSE_MS = 2000;
const FLUSH_MS = 1000;

export interface Running {
  drain(ms: number): Promise<void>;
  close(): Promise<void>;
}

/** Later signals change nothing, since a wrapper such as npm passes on one that we also get ourselves. */
export async function nextStopSignal(): Promise<NodeJS.Signals> {
  const signal = await new Promise<NodeJS.Signals>((resolve) =>
    process.on("SIGTERM", resolve).on("SIGINT", resolve),
  );
  // The bound also holds for a signal that comes during a start-up which is stuck.
  setTimeout(() => process.exit(0), DRAIN_MS + CLOSE_MS + FLUSH_MS);
  return signal;
}

export async function shutDown(running: Running, logger: Logger, signal: NodeJS.Signals): Promise<never> {
  await running.drain(DRAIN_MS);
  await Promise.race([running.close(), sleep(CLOSE_MS)]).catch((error: unknown) => console.error(error));
  logger.log("stop", { signal });
  await logger.flush(FLUSH_MS);
  process.exit(0);
}
