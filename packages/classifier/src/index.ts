export type * from "./facts.ts";
export { higherTier, isAbove, needsPerson, TIERS } from "./tiers.ts";
export type * from "./types.ts";
export { compileGlobs } from "./globs.ts";
export { compilePattern, type Pattern } from "./pattern.ts";
export { DEFAULT_PROTECTED_BRANCHES } from "./settings.ts";
