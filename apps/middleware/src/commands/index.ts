import type { Command } from "commander";
import { registerServe } from "./serve.ts";
import { registerVerify } from "./verify/index.ts";

/** Every subcommand, in the order of the help. Each loads its heavy code only when it runs. */
export const COMMANDS: readonly ((program: Command) => void)[] = [
  // One line for each command.
  registerServe,
  registerVerify,
];
