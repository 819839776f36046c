import type { Command } from "commander";
import { registerApprover } from "./approver/index.ts";
import { registerDoctor } from "./doctor/index.ts";
import { registerExplain } from "./explain/index.ts";
import { registerExport } from "./export/index.ts";
import { registerInit } from "./init/index.ts";
import { registerServe } from "./serve.ts";
import { registerService } from "./service/index.ts";
import { registerSetupAgent } from "./setup-agent/index.ts";
import { registerVerify } from "./verify/index.ts";

/** Every subcommand, in the order of the help. Each loads its heavy code only when it runs. */
export const COMMANDS: readonly ((program: Command) => void)[] = [
  registerServe,
  registerExplain,
  registerInit,
  registerDoctor,
  registerService,
  registerSetupAgent,
  registerApprover,
  registerExport,
  registerVerify,
];
