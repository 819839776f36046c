import { TIERS } from "@oked-openshell/classifier";
import type { RawRequest } from "@oked-openshell/request";
import * as z from "zod";
import { ConfigError, type Fault, faultsOf, wordIssue } from "../../config/faults.ts";
import { readText } from "../../config/index.ts";
import { text as word } from "../../config/values.ts";
import { UsageError } from "../../errors.ts";
import { suggest } from "../../suggest.ts";

const tier = word.toLowerCase().pipe(z.enum(TIERS));

const expectation = z
  .strictObject({
    tier: tier.optional(),
    atLeast: tier.optional(),
    operation: word.optional(),
    kind: word
      .toLowerCase()
      .pipe(z.enum(["read", "write", "delete", "unknown"]))
      .optional(),
    needsPerson: z.boolean().nullish(),
    rule: word.nullish(),
  })
  .refine((value) => Object.keys(value).length > 0, {
    error: "must name a tier, atLeast or an operation",
    when: ({ issues }) => issues.length === 0,
  });

const caseSchema = z.object({
  name: z.string().nullish(),
  method: word.toUpperCase().regex(/^[A-Z_-]+$/, "must be an HTTP method, such as POST"),
  host: word.regex(/^[^\s/:]+$/, "must be a host name alone, such as api.github.com"),
  path: word.regex(/^\/[^?]*$/, 'must start with /, and leave the query to "query"'),
  query: z.string().trim().default(""),
  headers: z.record(z.string(), z.string()).default({}),
  body: z.json().default(""),
  bodyBase64: z.string().trim().pipe(z.base64("must be base64")).optional(),
  expect: expectation,
});

type Case = z.output<typeof caseSchema> & { readonly line: number };

export function readCases(file: string): Case[] {
  const cases: Case[] = [];
  const faults: Fault[] = [];
  const lines = readText(file, "the cases file").split(/\r\n?|\n/);
  for (const [index, text] of lines.entries()) {
    if (text.trim() === "") continue;
    const line = index + 1;
    const value = parseObject(text.trim());
    if (value === undefined) {
      faults.push({
        line,
        message: "is not a JSON object; a case takes one line, with no comma or comment around it",
      });
      continue;
    }
    const result = caseSchema.safeParse(value, { error: wordIssue });
    if (result.success) cases.push({ ...result.data, line });
    faults.push(...faultsOf(result.error?.issues ?? [], () => line), ...slipsIn(value, line));
  }
  if (faults.length > 0) throw new ConfigError(file, faults);
  if (cases.length === 0) throw new UsageError(`${file} holds no cases.`);
  return cases;
}

function parseObject(text: string): object | undefined {
  try {
    return text.startsWith("{") ? (JSON.parse(text) as object) : undefined;
  } catch {
    return undefined;
  }
}

/** Other keys are the author's own notes, but a mistyped `body` would test another request. */
function slipsIn(value: object, line: number): Fault[] {
  const known = Object.keys(caseSchema.shape);
  const missing = known.filter((name) => !(name in value) && name !== "name");
  return Object.keys(value).flatMap((key) => {
    const guess = known.includes(key) ? undefined : suggest(key, missing);
    return guess ? { line, message: `${key} is not a known key; did you mean ${guess}?` } : [];
  });
}

export function toRequest({ method, host, path, query, headers, body, bodyBase64 }: Case): RawRequest {
  const text = typeof body === "string" ? body : JSON.stringify(body);
  return {
    method,
    scheme: "https",
    host,
    port: 443,
    path,
    query: query.replace(/^\?/, ""),
    headers: Object.entries(headers).map(([name, value]) => ({ name, value })),
    body: bodyBase64 === undefined ? Buffer.from(text) : Buffer.from(bodyBase64, "base64"),
  };
}
