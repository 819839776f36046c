// The kinds of value in a config file. No message quotes a value, since it may be a misplaced secret.
import * as z from "zod";
import { isLoopback, parseAddress } from "./address.ts";

export const text = z.string().trim().min(1, "must not be blank");

export const flag = z.union([z.boolean(), text.pipe(z.stringbool())], "must be true or false");

/** A number, also when it is in quotes. */
function numeric(schema: z.ZodNumber): z.ZodType<number> {
  return z.preprocess((value) => (typeof value === "string" && value.trim() ? Number(value) : value), schema);
}

export function integer(min: number, max: number): z.ZodType<number> {
  const rule = `must be a whole number from ${min} to ${max}`;
  return numeric(
    z.number(rule).refine((value) => Number.isInteger(value) && value >= min && value <= max, rule),
  );
}

const MINUTES_RULE = "must be a number of minutes above 0, such as 10 or 0.5";
export const minutes = numeric(z.number(MINUTES_RULE).positive(MINUTES_RULE));

const ADDRESS_RULE = "must be host:port, such as 127.0.0.1:50052";
export const address = z.string(ADDRESS_RULE).transform((value, context) => {
  const parsed = parseAddress(value.trim());
  if (!parsed) context.addIssue(ADDRESS_RULE);
  return parsed ?? z.NEVER;
});

/** Without a trailing slash, so that paths can be added and URLs compared. */
export const webUrl = text.transform((value, context) => {
  const url = URL.parse(value);
  if (!url || !/^https?:$/.test(url.protocol)) context.addIssue("must be a URL that starts with https://");
  else if (url.href !== url.origin + url.pathname) context.addIssue("must have no user, password, ? or #");
  else return url.href.replace(/\/+$/, "");
  return z.NEVER;
});

/** A service that we send a key to. */
export const serviceUrl = webUrl.refine(
  (url) => url.startsWith("https:") || isLoopback(new URL(url).hostname),
  "must use https, because a key is sent there; http is for this machine only",
);

/** What git refuses in a name, and what is left of a list, a pattern or quotes that YAML did not read as such. */
const NOT_IN_A_BRANCH = /[\s\p{C}~^:?[\\,|"“”‘]|\.\.|(?:^|\/)[./]|[./$]$/u;

/** A name that no branch has would leave the real one unprotected, with no sign of it. */
export const branchGlob = text
  .transform((value) => value.replace(/^(?:refs\/)?heads\//, ""))
  .refine(
    (value) => value !== "" && !NOT_IN_A_BRANCH.test(value),
    "must be one branch name, such as main, and no list or regular expression",
  );

/** Keys have a long run of letters and digits. A name's words are short, or have digits only at the end. */
function looksLikeSecret(value: string): boolean {
  return value.split("_").some((word) => word.length >= 16 && /\d[a-z]/i.test(word));
}

export const variableName = text.refine(
  (value) => /^[A-Za-z_]\w*$/.test(value) && !looksLikeSecret(value),
  "must be the name of an environment variable, such as MY_KEY; the secret itself never goes in this file",
);

/** A key with nothing after it is YAML's null. It counts as absent, unless `meanings` gives it one. */
export function section<Shape extends z.ZodRawShape>(
  shape: Shape,
  meanings: { readonly [Key in keyof Shape]?: unknown } = {},
): z.ZodType<z.output<z.ZodObject<Shape>>> {
  return z.preprocess((value = {}) => {
    if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, item ?? meanings[key]]));
  }, z.strictObject(shape));
}
