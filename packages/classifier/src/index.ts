export type * from "./facts.ts";
export { higherTier, isAbove, needsPerson, TIERS } from "./tiers.ts";
export type * from "./types.ts";
