import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { stringify } from "yaml";
import { createHome, type Env, spawnCli } from "./command.ts";

export interface LogLine {
  readonly ts: string;
  readonly event: string;
  readonly [key: string]: unknown;
}

interface TestConfig {
  readonly oked?: { readonly api_url?: string; readonly [key: string]: unknown };
  readonly self_hosted?: object | null;
  readonly [key: string]: unknown;
}

export interface ServerOptions {
  /**
   * Text is written as it is. An object also gets free ports, a default approver group, and the
   * built-in approver unless it names `oked.api_url`.
   */
  readonly config?: object | string;
  readonly env?: Env;
}

export interface TestServer {
  /** With an object for a config, it stays the same across restarts. */
  readonly port: number;
  readonly process: ChildProcessWithoutNullStreams;
  /** The server's HOME and folder, which holds its config and state. */
  readonly home: string;
  readonly configFile: string;
  /** Every line so far, restarts included. Lines arrive a moment after the reply, so poll. */
  readonly logs: readonly LogLine[];
  /** Of the current run. */
  readonly stderr: string;
  /** Empty without the built-in approver. */
  readonly signInLink: string;
  /** Resolves with the exit code once the process has ended and its output has been read. */
  kill(signal?: NodeJS.Signals): Promise<number | null>;
  /** Starts again on the same state, after a SIGTERM if it is still running. */
  restart(): Promise<void>;
  readonly close: () => Promise<void>;
}

function completed(config: TestConfig, start: LogLine | undefined): object {
  const hosted = "self_hosted" in config || !config.oked?.api_url;
  const approverPort = start && hosted ? new URL(String(start["okedApi"])).port : 0;
  return {
    listen: `127.0.0.1:${Number(start?.["port"] ?? 0)}`,
    approvers: { default: "default" },
    ...config,
    ...(hosted && { self_hosted: { listen: `127.0.0.1:${approverPort}`, ...config.self_hosted } }),
  };
}

/** Runs `oked-openshell serve` in a temporary HOME. Rejects with its stderr if it exits instead. */
export async function startServer({ config = {}, env }: ServerOptions = {}): Promise<TestServer> {
  const home = createHome();
  const configFile = join(home, "oked-openshell.yaml");
  const logs: LogLine[] = [];
  let child: ChildProcessWithoutNullStreams;
  let exited: Promise<number | null>;
  let start: LogLine | undefined;
  let stderr = "";

  function launch(): Promise<void> {
    const source = typeof config === "string" ? config : stringify(completed(config as TestConfig, start));
    writeFileSync(configFile, source);
    start = undefined;
    stderr = "";
    child = spawnCli(["serve", configFile], home, { env });
    exited = new Promise((resolve) => child.on("close", resolve));
    return new Promise((resolve, reject) => {
      // The gateway block is the last thing that start-up prints.
      const check = (): void => {
        if (start && /^timeout = .*\n/m.test(stderr)) resolve();
      };
      createInterface(child.stdout).on("line", (text) => {
        // Only a kill in mid-write leaves a line unfinished.
        if (child.killed && !text.endsWith("}")) return;
        const line = JSON.parse(text) as LogLine;
        logs.push(line);
        if (line.event !== "start") return;
        start = line;
        check();
      });
      child.stderr.setEncoding("utf8").on("data", (text: string) => {
        stderr += text;
        check();
      });
      child.on("error", reject);
      void exited.then((code) => reject(new Error(`The server exited with ${code}:\n${stderr}`)));
    });
  }

  function kill(signal: NodeJS.Signals = "SIGTERM"): Promise<number | null> {
    child.kill(signal);
    return exited;
  }

  async function close(): Promise<void> {
    await kill("SIGKILL");
    rmSync(home, { recursive: true, force: true });
  }

  await launch().catch((error: unknown) => {
    rmSync(home, { recursive: true, force: true });
    throw error;
  });
  return {
    home,
    configFile,
    logs,
    get port() {
      return Number(logs.findLast(({ event }) => event === "start")?.["port"]);
    },
    get process() {
      return child;
    },
    get stderr() {
      return stderr;
    },
    get signInLink() {
      return /^Sign in.*\s+(http\S+)/m.exec(stderr)?.[1] ?? "";
    },
    kill,
    restart: () => kill().then(launch),
    close,
  };
}
