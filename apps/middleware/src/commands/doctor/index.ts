import type { Command } from "commander";
import { collect } from "../options.ts";
import type { DoctorOptions } from "./doctor.ts";

export function registerDoctor(program: Command): void {
  program
    .command("doctor")
    .description("find what would let a write past the gate, or stop the gate from working")
    .option("--policy <file>", "a sandbox policy")
    .option("--sandbox <name>", "a sandbox, whose effective policy is read through the openshell command")
    .option("--gateway <file>", "the gateway's gateway.toml")
    .option("--config <file>", "the gate's config; its API keys and GitHub token are tried too")
    .option(
      "--profile <file>",
      "a provider profile that goes with --policy; else provider-profile.yaml beside it (may be repeated)",
      collect,
    )
    .option("--json", "print the findings as JSON")
    .addHelpText("after", "\nExits 1 if there is an error, and 0 if there are only warnings.")
    .action(async (options: DoctorOptions) => {
      const { doctor } = await import("./doctor.ts");
      process.exitCode = await doctor(options);
    });
}
