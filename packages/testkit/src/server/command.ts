import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";

export type Env = Readonly<Record<string, string | undefined>>;

export interface CliOptions {
  /** Added to PATH and an empty HOME. Nothing else is inherited, so no real key can be. */
  readonly env?: Env | undefined;
  readonly cwd?: string | undefined;
  readonly input?: string | Uint8Array;
}

export interface CliResult {
  readonly code: number | null;
  readonly stdout: string;
  readonly stderr: string;
}

const middleware = join(import.meta.dirname, "../../../../apps/middleware");

/** The built command; the source when OKED_TEST_SOURCE is set; or the program at OKED_TEST_BIN. */
function commandLine(): [string, ...string[]] {
  const { OKED_TEST_BIN, OKED_TEST_SOURCE } = process.env;
  if (OKED_TEST_BIN) return [OKED_TEST_BIN];
  return OKED_TEST_SOURCE
    ? [process.execPath, "--conditions=@oked-openshell/source", join(middleware, "src/main.ts")]
    : [process.execPath, join(middleware, "bin/oked-openshell.js")];
}

export function createHome(): string {
  return mkdtempSync(join(tmpdir(), "oked-home-"));
}

/** Starts the command with `home` as its HOME, and by default as its folder. */
export function spawnCli(
  args: readonly string[],
  home: string,
  { env, cwd = home }: CliOptions = {},
): ChildProcessWithoutNullStreams {
  const [program, ...leading] = commandLine();
  return spawn(program, [...leading, ...args], {
    cwd,
    env: { PATH: process.env["PATH"], HOME: home, ...env },
  });
}

/** Runs the command to its end. */
export async function runCli(args: readonly string[], options: CliOptions = {}): Promise<CliResult> {
  const home = createHome();
  try {
    const child = spawnCli(args, home, options);
    // A command may exit without reading its input.
    child.stdin.on("error", () => {}).end(options.input);
    const [stdout, stderr] = await Promise.all([
      text(child.stdout),
      text(child.stderr),
      once(child, "close"),
    ]);
    return { code: child.exitCode, stdout, stderr };
  } finally {
    rmSync(home, { recursive: true, force: true });
  }
}
