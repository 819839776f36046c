import type { Command } from "commander";

export function registerInit(program: Command): void {
  program
    .command("init")
    .description("write a config, a gateway block, a policy and a provider profile; overwrites nothing")
    .argument("[folder]", "where to write them", ".")
    .action(async (folder: string) => {
      const { init } = await import("./init.ts");
      init(folder);
    });
}
