import type { Browser } from "playwright-core";

/** Chromium otherwise calls Google at every start. */
const QUIET = [
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-gpu",
  "--disable-quic",
  "--disable-sync",
  "--no-first-run",
];

/**
 * Starts the system's Chromium, headless and with an empty profile.
 *
 * @example
 * const chromium = findTool("chromium");
 * test.skipIf(!chromium)("…", async () => {
 *   const page = await (await launchChromium(chromium)).newPage();
 * });
 */
export async function launchChromium(executablePath: string): Promise<Browser> {
  const { chromium } = await import("playwright-core");
  return chromium.launch({ executablePath, args: QUIET });
}
