import { existsSync } from "node:fs";
import { type Admin, ApproverError, openAdmin } from "@oked-openshell/approver";
import { type Config, groupNames, loadConfig, selfHostedOf } from "../../config/index.ts";
import { UsageError } from "../../errors.ts";
import type { ConfigOption } from "./index.ts";

/**
 * Works on the approver's file that the config names. Only a command that adds something makes the file:
 * for any other, an empty answer from the wrong place would hide a forgotten `--config`.
 */
export async function withAdmin(
  options: ConfigOption & { readonly mayCreate?: boolean },
  work: (admin: Admin, config: Config) => void | Promise<void>,
): Promise<void> {
  const config = loadConfig(options.config);
  const { data_file: dataFile, listen, public_url: publicUrl } = selfHostedOf(config);
  const isNew = !existsSync(dataFile);
  if (isNew && !options.mayCreate) {
    throw new UsageError(
      `There is no approver's file at ${dataFile}. Start the approver, or name its config with --config.`,
    );
  }
  let admin: Admin | undefined;
  try {
    admin = openAdmin({ dataFile, listen, publicUrl });
    if (isNew) console.error(`Made a new approver's file, ${dataFile}.`);
    await work(admin, config);
  } catch (error) {
    throw error instanceof ApproverError ? new UsageError(error.message) : error;
  } finally {
    admin?.close();
  }
}

/** With no config in reach, the file's only group is a better guess than the built-in name. */
export function defaultGroup(admin: Admin, config: Config): string {
  const [only, ...others] = admin.groups();
  return !config.file && only && others.length === 0 ? only : config.approvers.default;
}

/** A mistyped group would leave cards that nobody sees, with no other sign of it. */
export function noteNewGroups(groups: readonly string[], admin: Admin, config: Config): void {
  const known = new Set([
    ...(config.file || admin.groups().length === 0 ? groupNames(config) : []),
    ...admin.groups(),
    ...admin.people().flatMap((person) => person.groups ?? []),
  ]);
  for (const group of groups.filter((name) => !known.has(name.trim()))) {
    console.error(`${JSON.stringify(group)} is a new group. The others are: ${[...known].join(", ")}.`);
  }
}

export function printTable(rows: readonly (readonly string[])[]): void {
  const widthOf = (column: number): number => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  for (const row of rows)
    console.log(
      row
        .map((cell, column) => cell.padEnd(widthOf(column)))
        .join("  ")
        .trimEnd(),
    );
}
