import type { Command } from "commander";

export function registerVerify(program: Command): void {
  program
    .command("verify")
    .description("check signed receipts: signatures, key windows, chain links, gaps and head")
    .argument("<file>", "a receipt, an array of them, a .jsonl file or an exported .zip")
    .option("--keys <file>", "the only keys to trust, as the approval service publishes them")
    .action(async (file: string, options: { keys?: string }) => {
      const { verify } = await import("./verify.ts");
      await verify(file, options.keys);
    });
}
