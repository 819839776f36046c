import { cpSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startServer, type TestServer } from "@oked-openshell/testkit/server";
import { connectGate, type GateCaller, GENERATIONS } from "@oked-openshell/testkit/supervisor";

/** A built server with a clock of its own, and a caller for each hook generation. */
export interface Replica {
  readonly server: TestServer;
  readonly callers: readonly GateCaller[];
  readonly stateFile: string;
  setClock(offsetMs: number): void;
  /** Rejects if the server had died by itself. */
  restart(signal: NodeJS.Signals): Promise<void>;
  /** Resolves once no restart is under way. */
  started(): Promise<void>;
  close(): Promise<void>;
}

/** Longer than a gateway would wait, so that a busy machine loses few answers. */
const CALL_TIMEOUT_MS = 10_000;

const folder = mkdtempSync(join(tmpdir(), "oked-chaos-"));
process.on("exit", () => rmSync(folder, { recursive: true, force: true }));

// Servers run from a copy, so that a rebuild cannot change the program between restarts.
for (const part of ["bin", "dist", "package.json"]) {
  cpSync(join(import.meta.dirname, "../../apps/middleware", part), join(folder, part), { recursive: true });
}
process.env["OKED_TEST_BIN"] ??= join(folder, "bin/oked-openshell.js");

export async function startReplica(config: object, env: Record<string, string>): Promise<Replica> {
  const clockFile = join(mkdtempSync(join(folder, "clock-")), "offset");
  writeFileSync(clockFile, Float64Array.of(0));
  const NODE_OPTIONS = `${env["NODE_OPTIONS"] ?? ""} --import=${import.meta.resolve("./preload.ts")}`;
  const server = await startServer({ config, env: { ...env, NODE_OPTIONS, CHAOS_CLOCK_FILE: clockFile } });
  const callers = await Promise.all(
    GENERATIONS.map((generation) => connectGate(server.port, { generation, timeoutMs: CALL_TIMEOUT_MS })),
  );
  let starting = Promise.resolve();

  return {
    server,
    callers,
    stateFile: String(server.logs.find(({ event }) => event === "start")?.["stateFile"]),
    setClock: (offsetMs) => writeFileSync(clockFile, Float64Array.of(offsetMs), { flag: "r+" }),
    async restart(signal) {
      if (server.process.exitCode !== null || server.process.signalCode !== null)
        throw new Error(`A server died by itself:\n${server.stderr}`);
      await (starting = server.kill(signal).then(() => server.restart()));
    },
    started: () => starting,
    close() {
      for (const caller of callers) caller.close();
      return server.close();
    },
  };
}
