// Fails when a generated file differs from what its generator writes today. It changes no file.
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { renderReference } from "../../packages/classifier/scripts/reference.ts";
import { renderTables } from "../../packages/classifier/scripts/tables.ts";

const root = join(import.meta.dirname, "../..");
const PROTO_TYPES = "apps/middleware/src/gen";

function reportStale(path: string, script: string): void {
  console.error(`${path} is out of date. Run "npm run ${script}".`);
  process.exitCode = 1;
}

function compare(path: string, expected: string): void {
  if (readFileSync(join(root, path), "utf8") !== expected) reportStale(path, "generate");
}

for (const [path, source] of Object.entries(renderTables()))
  compare(join("packages/classifier", path), source);
compare("docs/operations.md", renderReference());

const fresh = mkdtempSync(join(tmpdir(), "oked-generated-"));
try {
  execFileSync("buf", ["generate", "--output", fresh], { cwd: root, stdio: "inherit" });
  const diff = spawnSync("diff", ["-rq", PROTO_TYPES, join(fresh, PROTO_TYPES)], {
    cwd: root,
    stdio: "inherit",
  });
  if (diff.status !== 0) reportStale(PROTO_TYPES, "generate:proto");
} finally {
  rmSync(fresh, { recursive: true, force: true });
}
