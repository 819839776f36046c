export { compileRules } from "./compile.ts";
export { neverMatches } from "./never-matches.ts";
export { type Condition, patternSchema, type Rule, ruleSchema } from "./schema.ts";
export type * from "./types.ts";
