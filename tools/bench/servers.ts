import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, mkdtempSync, openSync, readFileSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import type { Oked } from "@oked-openshell/testkit/oked";
import { type Bench, ROOT } from "./bench.ts";
import type { Entry } from "./references/baseline-gate.ts";

const LOG_WAIT_MS = 20_000;
/** Linux counts a process's CPU time in hundredths of a second. */
const TICK_MS = 10;

export type LogLine = Readonly<Record<string, unknown>>;

/** A server in a process of its own, with its log going to a file. */
export interface Server {
  readonly port: number;
  readonly pid: number;
  /** From the spawn to the start line. */
  readonly startMs: number;
  /** Waits until the lines since the last call are `isComplete`, and hands them over. */
  takeLog(isComplete: (lines: readonly LogLine[]) => boolean): Promise<LogLine[]>;
  close(): Promise<void>;
}

export function cpuMs(pid: number): number {
  const [user, system] = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1]?.split(" ").slice(11) ?? [];
  return (Number(user) + Number(system)) * TICK_MS;
}

/** `VmRSS` is the resident memory now, and `VmHWM` the most that there has been. */
export function memoryMib(pid: number, key: "VmRSS" | "VmHWM"): number {
  return parseInt(readFileSync(`/proc/${pid}/status`, "utf8").split(`${key}:`)[1] ?? "") / 1024;
}

async function launch(home: string, args: readonly string[], apiKey?: string): Promise<Server> {
  const logFile = join(home, "log.jsonl");
  const stdout = openSync(logFile, "a");
  const started = performance.now();
  // NODE_OPTIONS is passed on so that `--cpu-prof` can reach the server.
  const env = { HOME: home, OKED_API_KEY: apiKey, NODE_OPTIONS: process.env["NODE_OPTIONS"] };
  const child = spawn(process.execPath, args, { cwd: home, env, stdio: ["ignore", stdout, "pipe"] });
  closeSync(stdout);
  const stop = (): void => void child.kill();
  // A failed check ends the run at once, and must leave no server behind.
  process.on("exit", stop);
  const closed = once(child, "close").then(() => process.off("exit", stop));
  const stderr = child.stderr && text(child.stderr);

  const takeLog: Server["takeLog"] = async (isComplete) => {
    for (const giveUpAt = performance.now() + LOG_WAIT_MS; performance.now() < giveUpAt; await sleep(2)) {
      if (child.exitCode !== null) throw new Error(`${args[0]} exited:\n${await stderr}`);
      const texts = readFileSync(logFile, "utf8").split("\n").slice(0, -1);
      const lines = texts.map((line) => JSON.parse(line) as LogLine);
      if (!isComplete(lines)) continue;
      truncateSync(logFile);
      return lines;
    }
    throw new Error(`The log of ${args[0]} lacks lines that it should have.`);
  };

  const [start] = await takeLog((lines) => lines.at(-1)?.["event"] === "start");
  return {
    port: Number(start?.["port"]),
    pid: child.pid ?? 0,
    startMs: performance.now() - started,
    takeLog,
    async close() {
      stop();
      await closed;
    },
  };
}

/** The built command with its defaults, but for a grant that outlasts the run. */
export function startOurs({ folder, command }: Bench, oked: Oked, config: object = {}): Promise<Server> {
  const home = mkdtempSync(join(folder, "ours-"));
  const settings = {
    listen: "127.0.0.1:0",
    ...(!("self_hosted" in config) && { oked: { api_url: oked.url } }),
    approvers: { default: "default" },
    approval: { grant_valid_minutes: 20 },
    ...config,
  };
  writeFileSync(join(home, "oked-openshell.yaml"), JSON.stringify(settings));
  return launch(home, [command], oked.apiKey);
}

export function startBaseline(bench: Bench, oked: Oked, entries: [string, Entry][] = []): Promise<Server> {
  const home = mkdtempSync(join(bench.folder, "baseline-"));
  writeFileSync(join(home, "state.json"), JSON.stringify(entries));
  const script = join(bench.folder, "references/baseline.js");
  return launch(home, [script, join(ROOT, "proto"), "state.json", oked.url], oked.apiKey);
}

export function startFloor({ folder }: Bench): Promise<Server> {
  return launch(mkdtempSync(join(folder, "floor-")), [join(folder, "references/floor.js")]);
}
