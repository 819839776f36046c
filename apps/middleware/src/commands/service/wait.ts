import { once } from "node:events";
import { connect } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { formatAddress, loadConfig } from "../../config/index.ts";
import { CommandError } from "../../errors.ts";

const WAIT_MS = 30_000;
const POLL_MS = 50;

/** Resolves once something accepts connections at the config's `listen`. */
export async function waitForGate(configFile: string | undefined): Promise<void> {
  const { listen } = loadConfig(configFile);
  const signal = AbortSignal.timeout(WAIT_MS);
  while (!signal.aborted) {
    const socket = connect(listen);
    const isOpen = await once(socket, "connect", { signal }).then(
      () => true,
      () => false,
    );
    socket.destroy();
    if (isOpen) return;
    await sleep(POLL_MS);
  }
  throw new CommandError(`Nothing listens on ${formatAddress(listen)} after ${WAIT_MS / 1000} s.`);
}
