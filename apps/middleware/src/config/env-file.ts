import { parseEnv } from "node:util";
import { UsageError } from "../errors.ts";
import { readText } from "./files.ts";

/** The value that a line gives a variable, and why its author cannot have meant that, if so. */
function readLine(line: string, variable: string): { value: string | undefined; slip?: string } {
  const value = parseEnv(line)[variable];
  if (value === undefined) {
    const meansToSetIt = new RegExp(`^(?:[^#]*[\\s:])?${variable}\\s*[:=]`).test(line);
    return meansToSetIt ? { value, slip: "write one NAME=value on a line" } : { value };
  }
  if (value && line.includes(`${value}#`)) return { value, slip: "put a value that has a # in quotes" };
  if (/^\$|\$\{/.test(value)) return { value, slip: "write the value itself, since $NAME is not expanded" };
  return { value };
}

/**
 * Reads a file of `NAME=value` lines, and gives a look-up. The last line for a variable counts, and a slip
 * in it throws `UsageError`. Each line stands alone, so that a stray quote cannot swallow the next secret.
 */
export function readEnvFile(file: string): (variable: string) => string | undefined {
  const lines = readText(file, "the secrets file").split(/\r\n?|\n/);
  return (variable) => {
    const readings = lines.map((line) => readLine(line.trim(), variable));
    const index = readings.findLastIndex(({ value, slip }) => (value ?? slip) !== undefined);
    const { value, slip } = readings[index] ?? {};
    if (slip) throw new UsageError(`${file}:${index + 1}: ${slip}.`);
    return value;
  };
}
