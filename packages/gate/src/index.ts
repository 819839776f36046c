export { createGate } from "./gate.ts";
export { type ReasonCode, REASONS } from "./reasons.ts";
export type * from "./types.ts";
