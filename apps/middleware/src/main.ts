import { existsSync } from "node:fs";
import { Command, CommanderError } from "commander";
import { COMMANDS } from "./commands/index.ts";
import { CommandError, UsageError } from "./errors.ts";
import { suggest } from "./suggest.ts";
import { PRODUCT, VERSION } from "./version.ts";

/** Node 22 calls node:sqlite experimental at every start, which no user can act on. */
function hideSqliteWarning(): void {
  const printers = process.listeners("warning");
  process.removeAllListeners("warning").on("warning", (warning) => {
    if (warning.name === "ExperimentalWarning" && warning.message.includes("SQLite")) return;
    for (const print of printers) print(warning);
  });
}

/** `serve` is the default command, so a mistyped one would be taken for its config file. */
function refuseUnknownCommand(program: Command, word = ""): void {
  const names = ["help", ...program.commands.flatMap((command) => [command.name(), ...command.aliases()])];
  if (!/^[a-z][\w-]*$/i.test(word) || names.includes(word) || existsSync(word)) return;
  const guess = suggest(word, names);
  const advice = guess ? `Did you mean "${guess}"?` : `"${PRODUCT} --help" lists the commands.`;
  throw new UsageError(`"${word}" is neither a command nor a config file. ${advice}`);
}

async function main(): Promise<void> {
  const program = new Command(PRODUCT)
    .description("An approval gate for AI agents in NVIDIA OpenShell sandboxes.")
    .usage("[command] [options]")
    .version(VERSION)
    .enablePositionalOptions()
    .exitOverride();
  for (const register of COMMANDS) register(program);
  refuseUnknownCommand(program, process.argv[2]);
  await program.parseAsync();
}

function report(error: unknown): void {
  // Commander has printed its own message, or the help.
  if (error instanceof CommanderError) process.exit(error.exitCode === 0 ? 0 : 2);
  console.error(error instanceof CommandError ? error.message : error);
  process.exit(error instanceof CommandError ? error.exitCode : 1);
}

hideSqliteWarning();
main().catch(report);
