import type { Command } from "commander";
import { UsageError } from "../errors.ts";
import { CONFIG_OPTION, type ConfigOption } from "./options.ts";

export function registerServe(program: Command): void {
  program
    .command("serve", { isDefault: true })
    .description("run the gate (the default command)")
    .argument("[file]", "the same as --config")
    .option(...CONFIG_OPTION)
    .action(async (file: string | undefined, { config }: ConfigOption) => {
      if (file !== undefined && config !== undefined) {
        throw new UsageError(
          `The config is ${config}, so "${file}" is one word too many. A command goes before --config.`,
        );
      }
      const { serve } = await import("../serve/index.ts");
      await serve(file ?? config);
    });
}
