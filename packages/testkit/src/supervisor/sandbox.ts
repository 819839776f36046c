import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Credentials, placeholderOf } from "./upstream.ts";

const GIT_CONFIG = `[user]
  name = Agent
  email = agent@example.com
[init]
  defaultBranch = main
[credential "https://github.com"]
  helper = "!f() { echo username=x-access-token; echo password=$GITHUB_TOKEN; }; f"
`;

export interface RunOptions {
  /** Relative to the sandbox's home. */
  readonly cwd?: string;
  readonly env?: Readonly<Record<string, string | undefined>>;
  readonly input?: string | Uint8Array;
}

export interface Finished {
  readonly code: number | null;
  readonly signal: NodeJS.Signals | null;
  readonly stdout: string;
  readonly stderr: string;
}

export interface Running extends Promise<Finished> {
  readonly child: ChildProcessWithoutNullStreams;
  /** So far. */
  readonly output: Pick<Finished, "stdout" | "stderr">;
}

/** Where an agent's programs run. It isolates settings, not processes. */
export interface Sandbox {
  readonly home: string;
  /** Sends every client through the proxy. Only PATH is inherited, so no real proxy or credential can be. */
  readonly env: Readonly<Record<string, string>>;
  readonly run: (program: string, args: readonly string[], options?: RunOptions) => Running;
}

function environmentOf(home: string, proxyUrl: string, caFile: string): Record<string, string> {
  const all = (names: string, value: string): [string, string][] =>
    names.split(" ").map((name) => [name, value]);
  return {
    ...Object.fromEntries([
      ...all("HTTP_PROXY HTTPS_PROXY ALL_PROXY http_proxy https_proxy", proxyUrl),
      ...all("NO_PROXY no_proxy", "127.0.0.1,localhost,::1"),
      ...all("SSL_CERT_FILE CURL_CA_BUNDLE GIT_SSL_CAINFO NODE_EXTRA_CA_CERTS", caFile),
      ...all("NODE_USE_ENV_PROXY NODE_NO_WARNINGS GIT_CONFIG_NOSYSTEM DO_NOT_TRACK", "1"),
      ...all("GH_NO_UPDATE_NOTIFIER GH_NO_EXTENSION_UPDATE_NOTIFIER GH_PROMPT_DISABLED", "1"),
      ...all("GH_TELEMETRY GIT_TERMINAL_PROMPT", "0"),
    ]),
    PATH: process.env["PATH"] ?? "",
    HOME: home,
    TMPDIR: join(home, "tmp"),
    // ssh would not use the proxy.
    GIT_ALLOW_PROTOCOL: "http:https:file",
  };
}

export function createSandbox(proxyUrl: string, caPem: string, credentials: Credentials): Sandbox {
  const home = mkdtempSync(join(tmpdir(), "sandbox-"));
  const caFile = join(home, "ca.pem");
  mkdirSync(join(home, "tmp"));
  writeFileSync(caFile, caPem);
  writeFileSync(join(home, ".gitconfig"), GIT_CONFIG);
  const env = environmentOf(home, proxyUrl, caFile);
  for (const key of Object.keys(credentials)) env[key] = placeholderOf(key);

  function run(program: string, args: readonly string[], options: RunOptions = {}): Running {
    const child = spawn(program, args, {
      cwd: join(home, options.cwd ?? ""),
      env: { ...env, ...options.env },
    });
    const output = { stdout: "", stderr: "" };
    child.stdin.on("error", () => {}).end(options.input);
    child.stdout.setEncoding("utf8").on("data", (text: string) => (output.stdout += text));
    child.stderr.setEncoding("utf8").on("data", (text: string) => (output.stderr += text));
    const finished = once(child, "close").then(() => ({
      code: child.exitCode,
      signal: child.signalCode,
      ...output,
    }));
    return Object.assign(finished, { child, output });
  }
  return { home, env, run };
}
