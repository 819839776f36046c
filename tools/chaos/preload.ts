// Loaded into each server with --import, so that the product needs no test hooks.
import { openSync, readSync } from "node:fs";

// The wall clock is the real one plus the offset in a file. As in a real step, timers do not move.
const clockFile = openSync(String(process.env["CHAOS_CLOCK_FILE"]), "r");
const offset = Buffer.alloc(8);
const realNow = Date.now;
Date.now = () => {
  readSync(clockFile, offset, 0, offset.byteLength, 0);
  return realNow() + offset.readDoubleLE();
};

// With --expose-gc, SIGUSR2 asks for a reading. It goes to stderr, since stdout may be blocked.
const collect = globalThis.gc;
if (collect) {
  // A stall is counted in this thread's CPU time between two timers, which a busy machine does not stretch.
  let [stallMs, lastMs] = [0, 0];
  const tick = (): void => {
    const { user, system } = process.threadCpuUsage();
    stallMs = Math.max(stallMs, (user + system) / 1000 - lastMs);
    lastMs = (user + system) / 1000;
  };
  setInterval(tick, 1).unref();
  process.on("SIGUSR2", () => {
    tick();
    const longestMs = stallMs;
    collect();
    const { rss, heapUsed } = process.memoryUsage();
    console.error(`reading ${JSON.stringify({ rss, heapUsed, stallMs: longestMs })}`);
    tick();
    stallMs = 0;
  });
}
