import type { Command } from "commander";

export function registerServe(program: Command): void {
  program
    .command("serve", { isDefault: true })
    .description("run the gate (the default command)")
    .argument("[file]", "config file; else $OKED_OPENSHELL_CONFIG, ./oked-openshell.yaml or the defaults")
    .action(async (file: string | undefined) => {
      const { serve } = await import("../serve/index.ts");
      await serve(file);
    });
}
