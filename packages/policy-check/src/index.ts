export { checkSetup } from "./check.ts";
export {
  type Code,
  createFinding,
  type Finding,
  inOrder,
  type Place,
  SEVERITIES,
  type Severity,
} from "./findings.ts";
export type { Address, Gate, Setup, Source } from "./types.ts";
