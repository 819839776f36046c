// `npm run demo`: a scripted agent meets the real gate, and you are the person who decides.
import { once } from "node:events";
import { startStack } from "@oked-openshell/testkit/stack";
import { heading, line } from "./screen.ts";
import { tellStory } from "./story.ts";

const stopping = new AbortController();
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => stopping.abort());
const stopped = once(stopping.signal, "abort");

heading("oked-openshell demo");
line("The gate, its dashboard, curl and git are real. GitHub and OpenShell are stand-ins on this machine.");
line("Nothing leaves it, you need no account, and nothing is kept.");

// The scripted push does not retry, so a slow machine's lookups get more time than the default.
const stack = await startStack({
  approver: "built-in",
  timeoutMs: 10_000,
  config: { github: { wait_ms: 5000 }, approval: { status_check_timeout_ms: 5000 } },
});

async function play(): Promise<void> {
  await tellStory(stack);
  heading("That is the whole story");
  line(
    "The dashboard's History has each decision and its receipt. To gate a real sandbox, see docs/setup.md.",
  );
  // Only a person at a terminal can look around and then end it.
  if (!process.stdin.isTTY) return;
  line("Press Ctrl-C to stop.", "dim");
  await stopped;
}

try {
  await Promise.race([play(), stopped]);
} catch (error) {
  if (!stopping.signal.aborted) {
    console.error(`\nThe demo broke off. ${(error as Error).message}`);
    process.exitCode = 1;
  }
}
await stack.close();
process.exit();
