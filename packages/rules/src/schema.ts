import { compilePattern, type Kind, type Tier, TIERS } from "@oked-openshell/classifier";
import * as z from "zod";

type OneOrMore<T> = T | readonly T[];

export type Condition = { readonly field: string } & (
  | { readonly op: "eq"; readonly value: string | number | boolean }
  | { readonly op: "in"; readonly value: readonly (string | number | boolean)[] }
  | { readonly op: "regex"; readonly value: string }
  | { readonly op: "gt" | "lt"; readonly value: number }
);

/** A rule matches an effect when all that it names holds. A list means any of its members. */
export interface Rule {
  readonly name: string;
  readonly tier: Tier;
  readonly host?: OneOrMore<string> | undefined;
  readonly method?: OneOrMore<string> | undefined;
  readonly path?: string | undefined;
  readonly operation?: OneOrMore<string> | undefined;
  readonly kind?: OneOrMore<Kind> | undefined;
  readonly when?: readonly Condition[] | undefined;
}

const MATCHERS = ["host", "method", "path", "operation", "kind", "when"] as const;

function clean(value: unknown): unknown {
  return typeof value === "string" ? value.trim().toLowerCase().replace(/[ -]/, "_") : value;
}

function word<const T extends string>(words: readonly T[]): z.ZodType<T> {
  return z.preprocess(clean, z.enum(words));
}

function toList(value: unknown): unknown {
  return value === null || Array.isArray(value) ? value : [value];
}

function oneOrMore<T>(item: z.ZodType<T>): z.ZodType<T[]> {
  return z.preprocess(toList, z.array(item).min(1, "must not be an empty list"));
}

const text = z.string().trim().min(1, "must not be blank");
const scalar = z.union([z.string(), z.number(), z.boolean()], "must be text, a number, true or false");
const number = z.preprocess(
  (value) => (typeof value === "string" && value.trim() ? Number(value) : value),
  z.number("must be a number"),
);

/**
 * Checks a regular expression as an operator wrote it. It does not check that any text can match.
 *
 * @example patternSchema.safeParse("^/(?!x)").success // false: no lookaround
 */
export const patternSchema: z.ZodType<string> = z
  .string()
  .min(1, "must not be blank")
  .superRefine((source, context) => {
    try {
      compilePattern(source);
    } catch (error) {
      context.addIssue(error instanceof Error ? error.message : String(error));
    }
  });

const condition = z.preprocess(
  (value) =>
    typeof value === "object" && value && "op" in value ? { ...value, op: clean(value.op) } : value,
  z.discriminatedUnion(
    "op",
    [
      z.strictObject({ field: text, op: z.literal("eq"), value: scalar }),
      z.strictObject({ field: text, op: z.literal("in"), value: oneOrMore(scalar) }),
      z.strictObject({ field: text, op: z.literal("regex"), value: patternSchema }),
      z.strictObject({ field: text, op: z.enum(["gt", "lt"]), value: number }),
    ],
    { error: ({ code }) => (code === "invalid_union" ? "must be one of eq, in, regex, gt, lt" : undefined) },
  ),
);

/**
 * Checks one rule as an operator wrote it. It does not check that the rule can match: see `neverMatches`.
 *
 * @example ruleSchema.parse({ name: "no-deletes", kind: "delete", tier: "high_stakes" })
 */
export const ruleSchema: z.ZodType<Rule> = z
  .strictObject({
    name: z.preprocess((value) => (typeof value === "number" ? String(value) : value), text),
    tier: word(TIERS),
    host: oneOrMore(text).optional(),
    method: oneOrMore(text).optional(),
    path: patternSchema.optional(),
    operation: oneOrMore(text).optional(),
    kind: oneOrMore(word(["read", "write", "delete", "unknown"])).optional(),
    when: z.preprocess(toList, z.array(condition)).optional(),
  })
  .refine((rule) => MATCHERS.some((key) => rule[key]?.length), {
    error: `must name at least one of ${MATCHERS.join(", ")}`,
    when: ({ issues }) => issues.length === 0,
  });

/** A matcher's values, as they are compared: in lower case, and a host without its trailing dot. */
export function wordsOf(matcher: OneOrMore<string>): string[] {
  return [matcher].flat().map((value) => value.toLowerCase().replace(/\.$/, ""));
}
