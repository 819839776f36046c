import { cpSync, mkdtempSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buildSync } from "esbuild";

export const ROOT = join(import.meta.dirname, "../..");

/** What every part of a run shares. */
export interface Bench {
  /** Removed at the end. */
  readonly folder: string;
  readonly command: string;
  /** Everything is small and brief, so the checks mean something and the figures do not. */
  readonly isSmoke: boolean;
  /** How many runs a median is taken from. */
  readonly rounds: number;
}

export type Part = (bench: Bench) => Promise<void> | void;

/** Copies the build, so that another build cannot change it under the run. */
export function createBench(isSmoke: boolean): Bench {
  const folder = mkdtempSync(join(tmpdir(), "oked-bench-"));
  for (const name of ["bin", "dist", "package.json"]) {
    cpSync(join(ROOT, "apps/middleware", name), join(folder, name), { recursive: true });
  }
  // Stripping types at start would add to the references' memory and start-up.
  buildSync({
    entryPoints: ["baseline.ts", "floor.ts"].map((name) => join(import.meta.dirname, "references", name)),
    outdir: join(folder, "references"),
    bundle: true,
    packages: "external",
    platform: "node",
    format: "esm",
  });
  symlinkSync(join(ROOT, "node_modules"), join(folder, "references/node_modules"));

  const command = join(folder, "bin/oked-openshell.js");
  process.env["OKED_TEST_BIN"] = command;
  return { folder, command, isSmoke, rounds: isSmoke ? 1 : 11 };
}
