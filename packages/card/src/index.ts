export { createCard } from "./card.ts";
export { describeEffect, type EffectDescription } from "./describe.ts";
export type * from "./types.ts";
