import type { Command } from "commander";
import { collect, CONFIG_OPTION } from "../options.ts";
import type { ExportOptions } from "./export.ts";

export function registerExport(program: Command): void {
  program
    .command("export")
    .description("write the built-in approver's receipts to a zip that verify checks")
    .argument("[file]", "the zip to write, which must not exist yet", "receipts.zip")
    .option("--group <name>", "only this group's receipts; repeat it for more", collect)
    .option("--force", "replace the file if it exists")
    .option(...CONFIG_OPTION)
    .action(async (file: string, options: ExportOptions) => {
      const { exportReceipts } = await import("./export.ts");
      await exportReceipts(file, options);
    });
}
