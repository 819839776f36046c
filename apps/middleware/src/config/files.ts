import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { causeOf, UsageError } from "../errors.ts";

/** Expands `~/`, and resolves a relative path against `folder`. */
export function resolvePath(path: string, folder = "."): string {
  return path.startsWith("~/") ? join(homedir(), path.slice(2)) : resolve(folder, path);
}

/** Reads a file that a person wrote, without its BOM. `what` names it in the error. */
export function readText(path: string, what: string): string {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(path));
  } catch (error) {
    throw new UsageError(`Cannot read ${what} ${path}: ${causeOf(error)}.`);
  }
}
