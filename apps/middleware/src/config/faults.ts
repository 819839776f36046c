import * as z from "zod";
import { toDotPath } from "zod/v4/core";
import { UsageError } from "../errors.ts";
import { suggest } from "../suggest.ts";
import type { KeyPath } from "./types.ts";

export interface Fault {
  readonly line: number;
  readonly message: string;
}

/** A config file with faults. Its message has a `file:line: key ...` line for each. */
export class ConfigError extends UsageError {
  readonly faults: readonly Fault[];

  constructor(file: string, faults: readonly Fault[]) {
    const inOrder = faults.toSorted((a, b) => a.line - b.line);
    super([...new Set(inOrder.map(({ line, message }) => `${file}:${line}: ${message}`))].join("\n"));
    this.faults = inOrder;
  }
}

const KINDS: Readonly<Record<string, string>> = {
  array: "a list, such as [a, b]",
  boolean: "true or false",
  number: "a number",
  object: "a section of keys",
  record: "a section of keys",
  string: "text (put a number in quotes)",
};

function adviceFor(key: string, known: readonly string[]): string {
  const guess = suggest(key, known);
  return guess ? `; did you mean ${guess}?` : `; the keys here are ${known.join(", ")}`;
}

/** Words zod's issues to follow a key's name. Unknown keys share one issue, and get a line each. */
export function wordIssue(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === "unrecognized_keys" && issue.inst instanceof z.ZodObject) {
    const known = Object.keys(issue.inst.shape);
    return issue.keys.map((key) => `is not a known key${adviceFor(key, known)}`).join("\n");
  }
  if (issue.input === undefined) return "is required";
  if (issue.input === null) return "has no value";
  if (issue.code === "invalid_type") return `must be ${KINDS[issue.expected] ?? issue.expected}`;
  if (issue.code === "invalid_value") return `must be one of ${issue.values.map(String).join(", ")}`;
  if (issue.code === "invalid_key") return issue.issues[0]?.message;
  return undefined;
}

/** A long run of letters and digits, unless it is words in camel case. */
function isToken(key: string): boolean {
  return /[a-z\d]{20}/i.test(key) && !/^[a-z]+(?:[A-Z][a-z]+)+$/.test(key);
}

/** A key that looks like a token may be a pasted secret, and is not repeated. */
function nameOf(path: KeyPath): string {
  const shown = path.map((key) => (typeof key === "string" && isToken(key) ? "..." : key));
  return shown.length === 0 ? "the file" : toDotPath(shown);
}

export function faultsOf(issues: readonly z.core.$ZodIssue[], lineOf: (path: KeyPath) => number): Fault[] {
  const fault = (path: KeyPath, text: string): Fault => ({
    line: lineOf(path),
    message: `${nameOf(path)} ${text}`,
  });
  return issues.flatMap((issue) => {
    if (issue.code !== "unrecognized_keys") return fault(issue.path, issue.message);
    const lines = issue.message.split("\n");
    return issue.keys.map((key, index) => fault([...issue.path, key], lines[index] ?? issue.message));
  });
}
