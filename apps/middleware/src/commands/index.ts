import type { Command } from "commander";
import { registerDoctor } from "./doctor/index.ts";
import { registerInit } from "./init/index.ts";
import { registerExplain } from "./explain/index.ts";
import { registerServe } from "./serve.ts";
import { registerService } from "./service/index.ts";
import { registerVerify } from "./verify/index.ts";

/** Every subcommand, in the order of the help. Each loads its heavy code only when it runs. */
export const COMMANDS: readonly ((program: Command) => void)[] = [
  // One line for each command.
  registerServe,
  registerExplain,
  registerInit,
  registerDoctor,
  registerService,
  registerVerify,
];
