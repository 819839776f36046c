import type { Source } from "@oked-openshell/policy-check";
import { UsageError } from "../../errors.ts";
import { runOpenshell } from "../../openshell-cli.ts";

/** A sandbox's effective policy: its own or the global one, with the rules of its providers. */
export async function readSandboxPolicy(name: string): Promise<Source> {
  const fail = (cause: string): Error =>
    new UsageError(`Cannot read the policy of sandbox ${name}: ${cause}`);
  return {
    file: `sandbox:${name}`,
    text: await runOpenshell(name, ["sandbox", "get", name, "--policy-only"], fail),
  };
}
