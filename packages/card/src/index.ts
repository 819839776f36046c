export { createCard } from "./card.ts";
export type * from "./types.ts";
