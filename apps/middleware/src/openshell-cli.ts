import { execFile } from "node:child_process";
import { promisify, stripVTControlCharacters } from "node:util";
import { codeOf, messageOf, UsageError } from "./errors.ts";

const TIMEOUT_MS = 30_000;
/** Far above any policy or instruction file. */
const MAX_OUTPUT_BYTES = 16 * 1024 * 1024;

/** Runs an `openshell` command about one sandbox, and returns its stdout. `fail` gets a clause that says why not. */
export async function runOpenshell(
  sandbox: string,
  args: readonly string[],
  fail: (cause: string) => Error,
): Promise<string> {
  if (!/^\w[\w.-]*$/.test(sandbox))
    throw new UsageError(`${JSON.stringify(sandbox)} is not a sandbox's name.`);
  try {
    const running = promisify(execFile)("openshell", args, {
      timeout: TIMEOUT_MS,
      maxBuffer: MAX_OUTPUT_BYTES,
    });
    // An open stdin would be passed on to the sandbox, and waited for.
    running.child.stdin?.end();
    return stripVTControlCharacters((await running).stdout);
  } catch (error) {
    const { stderr = "", killed, code } = error as { stderr?: string; killed?: boolean; code?: unknown };
    if (killed) throw fail(`openshell did not answer in ${TIMEOUT_MS / 1000} s.`);
    if (codeOf(error) === "ENOENT") throw fail("the openshell command is not on PATH.");
    const quiet = typeof code === "number" ? `openshell exited with ${code}.` : messageOf(error);
    throw fail(stripVTControlCharacters(stderr).trim() || quiet);
  }
}
