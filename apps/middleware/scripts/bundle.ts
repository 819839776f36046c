// Builds the command into dist/ with every dependency inside, so that installing it fetches nothing.
// It is safe while dist/ is in use. `--clean` is not: it leaves out earlier builds' chunks, for packing.
import { globSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { build, type Metafile } from "esbuild";

/** A process that started on an earlier build may still import its chunks, so they stay for a while. */
const KEEP_OLD_CHUNKS_MS = 10 * 60_000;

const root = join(import.meta.dirname, "../../..");
const dist = join(root, "apps/middleware/dist");
const lib = join(dist, "lib");
const entry = join(lib, "main.js");

/** A reader sees the old file or the new one, never a part. */
function publish(path: string, contents: Uint8Array | string, mode = 0o644): void {
  const draft = `${path}.${process.pid}.tmp`;
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(draft, contents, { mode });
  renameSync(draft, path);
}

function modifiedAt(path: string): number {
  return statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
}

/** The licences of the bundled packages ask that their notices travel with the code. */
function licences({ inputs }: Metafile): string {
  const folders = Object.keys(inputs).flatMap(
    (input) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(input) ?? [],
  );
  return [...new Set(folders)]
    .sort()
    .map((folder) => {
      const read = (name: string): string => readFileSync(join(root, folder, name), "utf8");
      const { name, version, license } = JSON.parse(read("package.json")) as Record<string, string>;
      const notices = readdirSync(join(root, folder)).filter((file) => /^(licen[cs]e|notice)/i.test(file));
      return [`${name} ${version} (${license})`, ...notices.map(read)].join("\n\n");
    })
    .join(`\n\n${"-".repeat(80)}\n\n`);
}

const { outputFiles, metafile } = await build({
  absWorkingDir: root,
  entryPoints: ["apps/middleware/src/main.ts"],
  outdir: lib,
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node22.19",
  conditions: ["@oked-openshell/source"],
  external: ["pg-native"],
  // The CommonJS packages inside call require() for Node's own modules. grammy has a `process` of its own.
  banner: {
    js: 'const require = globalThis.process.getBuiltinModule("node:module").createRequire(import.meta.url);',
  },
  metafile: true,
  write: false,
});

if (process.argv.includes("--clean")) rmSync(dist, { recursive: true, force: true });
const previousBuild = modifiedAt(entry);

const assets = join(root, "packages/approver/assets");
for (const name of globSync("**/*.*", { cwd: assets })) {
  publish(join(dist, "assets", name), readFileSync(join(assets, name)));
}
const wait = join(root, "apps/wait/src/oked-wait.mjs");
publish(join(dist, "assets/oked-wait.mjs"), readFileSync(wait), 0o755);
publish(join(dist, "THIRD-PARTY-LICENSES.txt"), licences(metafile));

// Chunks are named by content, and the entry goes last, so it never names one that is missing.
const entryLast = outputFiles.toSorted((a, b) => Number(a.path === entry) - Number(b.path === entry));
for (const { path, contents } of entryLast) publish(path, contents);

for (const path of readdirSync(lib).map((name) => join(lib, name))) {
  if (path.endsWith(".js") && modifiedAt(path) < previousBuild - KEEP_OLD_CHUNKS_MS)
    rmSync(path, { force: true });
}
