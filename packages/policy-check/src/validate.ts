import * as z from "zod";
import { type Finding, createFinding } from "./findings.ts";
import type { KeyPath, Located, Source } from "./types.ts";

/** Several times the largest policy that anyone maintains. */
const MAX_FILE_CHARACTERS = 256 * 1024;

const KINDS: Readonly<Record<string, string>> = {
  array: "a list",
  boolean: "true or false, without quotes",
  int: "a whole number",
  number: "a number, without quotes",
  object: "a section of keys",
  record: "a section of keys",
  string: "text",
};

/** A file as OpenShell would take it, or the reasons why it would not. There may be both. */
export interface Reading<T> {
  readonly value?: T | undefined;
  readonly findings: Finding[];
}

export type Invalid = "policy_invalid" | "gateway_invalid";

export function invalid(
  code: Invalid,
  place: ReturnType<Located["at"]>,
  fault: string,
  fix: string,
): Finding {
  const result = code === "policy_invalid" ? "OpenShell rejects the file" : "the gateway will not start";
  return createFinding(code, place, `${fault}, so ${result}.`, fix);
}

/** What pasting from a page leaves behind. It is hard to see, and a parser reports it as something else. */
const SLIPS: readonly (readonly [RegExp, string])[] = [
  [/^```/, "Remove the Markdown fence"],
  [/^[^#]*\u00a0/, "Use a plain space for the no-break space"],
  [/^[^#]*[“”‘’]/, "Use plain quotes for the curly ones"],
];

/** The fix for a file that cannot be parsed. */
export function syntaxFix(text: string): string {
  for (const [index, line] of text.split("\n").entries()) {
    const slip = SLIPS.find(([pattern]) => pattern.test(line));
    if (slip) return `${slip[1]} on line ${index + 1}.`;
  }
  return "Correct it, and check again.";
}

export function tooLarge(code: Invalid, { file, text }: Source): Finding | undefined {
  if (text.length <= MAX_FILE_CHARACTERS) return undefined;
  const consequence = `The file has over ${MAX_FILE_CHARACTERS} characters, so nothing in it was checked.`;
  return createFinding(
    code,
    { file, line: 1, rule: null },
    consequence,
    "Check that this is the right file.",
  );
}

function word(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === "unrecognized_keys" && issue.inst instanceof z.ZodObject) {
    return `Correct or remove it. The keys here are ${Object.keys(issue.inst.shape).join(", ")}.`;
  }
  if (issue.input === undefined) return "is missing";
  if (issue.code === "invalid_type") return `must be ${KINDS[issue.expected] ?? issue.expected}`;
  if (issue.code !== "invalid_value") return undefined;
  const choices = issue.values.map((value) => JSON.stringify(value));
  return `must be exactly ${new Intl.ListFormat("en", { type: "disjunction" }).format(choices)}`;
}

function nameOf(path: KeyPath): string {
  const key = path.findLast((step) => typeof step === "string");
  if (key === undefined) return "The top level";
  return typeof path.at(-1) === "number" ? `An item of "${key}"` : `"${key}"`;
}

/** Checks `data` against a strict schema. Unknown keys are reported and dropped, so that checking goes on. */
export function validate<T>(code: Invalid, schema: z.ZodType<T>, data: unknown, { at }: Located): Reading<T> {
  const result = schema.safeParse(data, { error: word });
  if (result.success) return { value: result.data, findings: [] };

  const findings = result.error.issues.flatMap((issue) => {
    const { path, message } = issue;
    if (issue.code !== "unrecognized_keys") {
      return invalid(code, at(...path), `${nameOf(path)} ${message}`, "Correct it, and check again.");
    }
    const holder = path.reduce((node, key) => (node as Record<PropertyKey, unknown>)[key], data);
    for (const key of issue.keys) Reflect.deleteProperty(holder as object, key);
    return issue.keys.map((key) => invalid(code, at(...path, key), `"${key}" is not a key here`, message));
  });
  return { value: schema.safeParse(data).data, findings };
}
