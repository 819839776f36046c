import { existsSync } from "node:fs";
import { rename, rm, writeFile } from "node:fs/promises";
import { resolvePath } from "../../config/index.ts";
import { causeOf, codeOf, CommandError, UsageError } from "../../errors.ts";
import { withAdmin } from "../approver/admin.ts";
import type { ConfigOption } from "../options.ts";
import { plural } from "../text.ts";

export interface ExportOptions extends ConfigOption {
  readonly group?: readonly string[];
  readonly force?: boolean;
}

export function exportReceipts(file: string, options: ExportOptions): Promise<void> {
  const path = resolvePath(file);
  // An earlier export is evidence: its signed head is what would show that the chain was later cut.
  if (existsSync(path) && !options.force) {
    throw new UsageError(`${file} already exists. Name another file, or replace it with --force.`);
  }
  return withAdmin(options, async (admin) => {
    const { receipts, zip } = admin.export(options.group);
    const draft = `${path}.${process.pid}.tmp`;
    try {
      await writeFile(draft, zip, { mode: 0o600, flush: true });
      await rename(draft, path);
    } catch (error) {
      await rm(draft).catch(() => {});
      const cause = codeOf(error) === "ENOENT" ? "its folder does not exist" : causeOf(error);
      throw new CommandError(`Cannot write ${file}: ${cause}.`);
    }
    console.error(`Wrote ${plural(receipts, "receipt")} to ${file}.`);
  });
}
