import { isAbove, needsPerson, TIERS } from "@oked-openshell/classifier";
import type { RawRequest } from "@oked-openshell/request";
import * as z from "zod";
import { ConfigError, type Fault, faultsOf, wordIssue } from "../../config/faults.ts";
import { readText } from "../../config/index.ts";
import { UsageError } from "../../errors.ts";
import { suggest } from "../../suggest.ts";
import type { Judge } from "./judge.ts";
import { decidedBy } from "./report.ts";

const word = z.string().trim().min(1, "must not be blank");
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
  method: word.toUpperCase(),
  host: word.regex(/^[^\s/:]+$/, "must be a host name alone, such as api.github.com"),
  path: word.regex(/^\/[^?]*$/, 'must start with /, and leave the query to "query"'),
  query: z.string().trim().default(""),
  headers: z.record(z.string(), z.string()).default({}),
  body: z.json().default(""),
  bodyBase64: z.string().trim().pipe(z.base64("must be base64")).optional(),
  expect: expectation,
});

type Case = z.output<typeof caseSchema> & { readonly line: number };

export interface CaseResult {
  readonly line: number;
  readonly name: string;
  readonly tier: string;
  readonly operation: string;
  readonly rule: string | null;
  /** Empty when the case holds. */
  readonly misses: readonly string[];
}

/** Judges each line of a JSON Lines file. Nothing is judged unless every line is well formed. */
export function checkCases(file: string, judge: Judge): CaseResult[] {
  return readCases(file).map((item) => {
    const { ruling } = judge(toRequest(item));
    const { tier, operation, kind, rule, effects } = ruling;
    const { expect } = item;
    const names = effects.flatMap((effect) =>
      effect.operation === operation ? [operation, ...effect.aliases] : [],
    );
    const actualTier = `${tier}, decided by ${decidedBy(ruling)}`;
    const misses = [
      expect.tier && expect.tier !== tier && `expected ${expect.tier}, got ${actualTier}`,
      expect.atLeast &&
        isAbove(expect.atLeast, tier) &&
        `expected at least ${expect.atLeast}, got ${actualTier}`,
      expect.needsPerson === !needsPerson(tier) &&
        `expected needsPerson ${expect.needsPerson}, got ${actualTier}`,
      expect.operation &&
        !names.some((name) => name.toLowerCase() === expect.operation?.toLowerCase()) &&
        `expected operation ${expect.operation}, got ${operation}`,
      expect.kind && expect.kind !== kind && `expected kind ${expect.kind}, got ${kind}`,
      expect.rule !== undefined && expect.rule !== rule && `expected rule ${expect.rule}, got ${rule}`,
    ].filter((miss) => typeof miss === "string");
    return {
      line: item.line,
      name: item.name ?? `${item.method} ${item.path}`,
      tier,
      operation,
      rule,
      misses,
    };
  });
}

function readCases(file: string): Case[] {
  const cases: Case[] = [];
  const faults: Fault[] = [];
  for (const [index, text] of readText(file, "the cases file")
    .split(/\r\n?|\n/)
    .entries()) {
    if (text.trim() === "") continue;
    const line = index + 1;
    const value = parseObject(text.trim());
    if (value === undefined) {
      faults.push({ line, message: "is not a JSON object; each case takes exactly one line" });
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
  return Object.keys(value).flatMap((key) => {
    const guess = known.includes(key)
      ? undefined
      : suggest(
          key,
          known.filter((name) => !(name in value) && name !== "name"),
        );
    return guess ? { line, message: `${key} is not a known key; did you mean ${guess}?` } : [];
  });
}

function toRequest({ method, host, path, query, headers, body, bodyBase64 }: Case): RawRequest {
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
