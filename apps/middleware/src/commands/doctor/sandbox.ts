import { execFile } from "node:child_process";
import { promisify, stripVTControlCharacters } from "node:util";
import type { Source } from "@oked-openshell/policy-check";
import { codeOf, messageOf, UsageError } from "../../errors.ts";

const TIMEOUT_MS = 30_000;

/** A sandbox's effective policy: its own or the global one, with the rules of its providers. */
export async function readSandboxPolicy(name: string): Promise<Source> {
  if (!/^\w[\w.-]*$/.test(name)) throw new UsageError(`${JSON.stringify(name)} is not a sandbox's name.`);
  try {
    const args = ["sandbox", "get", name, "--policy-only"];
    const { stdout } = await promisify(execFile)("openshell", args, { timeout: TIMEOUT_MS });
    return { file: `sandbox:${name}`, text: stripVTControlCharacters(stdout) };
  } catch (error) {
    const { stderr = "", killed } = error as { stderr?: string; killed?: boolean };
    let cause = stderr.trim() || messageOf(error);
    if (killed) cause = `openshell did not answer in ${TIMEOUT_MS / 1000} s.`;
    if (codeOf(error) === "ENOENT") cause = "the openshell command is not on PATH.";
    throw new UsageError(`Cannot read the policy of sandbox ${name}: ${cause}`);
  }
}
