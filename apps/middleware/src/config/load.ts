import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { readYaml } from "./document.ts";
import { ConfigError, faultsOf, wordIssue } from "./faults.ts";
import { readText, resolvePath } from "./files.ts";
import { createSchema } from "./schema.ts";
import type { Config } from "./types.ts";

const DEFAULT_FILE = "oked-openshell.yaml";
const WITHOUT_A_FILE = { approvers: { default: "default" }, self_hosted: {} };

/** Checks the text of a config file. `file` names it in faults, and anchors its relative paths. */
export function parseConfig(source: string, file: string): Config {
  const { value, faults, lineOf } = readYaml(source);
  if (faults.length > 0) throw new ConfigError(file, faults);
  const result = createSchema(dirname(resolvePath(file))).safeParse(value, { error: wordIssue });
  if (!result.success) throw new ConfigError(file, faultsOf(result.error.issues, lineOf));
  return { ...result.data, file, lineOf };
}

/** The config that applies when none is named: `$OKED_OPENSHELL_CONFIG`, else `./oked-openshell.yaml`. */
export function findConfigFile(): string | undefined {
  return process.env["OKED_OPENSHELL_CONFIG"] || (existsSync(DEFAULT_FILE) ? DEFAULT_FILE : undefined);
}

/**
 * With no file, gives the defaults with the built-in approver.
 * It reads no secret, and does not check that the files which the config names exist.
 *
 * @example
 * const options = classifyOptions(loadConfig("oked-openshell.yaml"));
 */
export function loadConfig(file = findConfigFile()): Config {
  if (file === undefined) return { ...createSchema(".").parse(WITHOUT_A_FILE), file, lineOf: () => 1 };
  return parseConfig(readText(resolvePath(file), "the config file"), file);
}
