import { execFileSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { type Part, ROOT } from "../bench.ts";

/** Signing 100,000 receipts takes minutes, so they are kept for the next run. */
const KEPT = join(ROOT, "node_modules/.cache/oked-bench");

export const history: Part = ({ folder, isSmoke }) => {
  console.log("\n### The dashboard's history\n");
  if (!isSmoke) mkdirSync(KEPT, { recursive: true });
  const script = join(ROOT, "packages/approver/scripts/bench-history.ts");
  const args = isSmoke ? [folder, "--smoke"] : [KEPT];
  execFileSync(process.execPath, [...process.execArgv, script, ...args], { stdio: "inherit" });
};
