import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { codeOf, CommandError, messageOf } from "../../errors.ts";

/** Longer than a start can take, since systemctl waits for it. */
const COMMAND_TIMEOUT_MS = 120_000;

/** How to start the gate. A service has no shell, so every path is absolute. */
export interface Launch {
  /** Node and the script. */
  readonly command: readonly string[];
  readonly configFile: string | undefined;
  readonly env: Readonly<Record<string, string>>;
}

export interface Manager {
  /** Where its definition of the service goes. */
  readonly file: string;
  /** A command that shows the gate's output. */
  readonly logs: string;
  render(launch: Launch): string;
  /** Starts the service afresh from the file, and at every login. */
  start(): Promise<void>;
  stop(): Promise<void>;
}

export async function run(program: string, ...args: string[]): Promise<void> {
  try {
    await promisify(execFile)(program, args, { timeout: COMMAND_TIMEOUT_MS });
  } catch (error) {
    const said = (error as { stderr?: string }).stderr?.trim() || messageOf(error);
    const cause = codeOf(error) === "ENOENT" ? `${program} is not on PATH.` : said;
    throw new CommandError(`"${[program, ...args].join(" ")}" failed: ${cause}`);
  }
}
