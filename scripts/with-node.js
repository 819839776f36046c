// Runs a command on a Node that is new enough, with the dependencies installed.
// Usage: with-node.js [--build] COMMAND [ARGUMENT...]. It must itself run on Node 20.
import { spawn, spawnSync } from "node:child_process";
import { existsSync, statSync } from "node:fs";
import { constants } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("..", import.meta.url));
const condaPrefix = join(root, ".node/conda");
const npmPrefix = join(root, ".node/npm");

/** Set-up writes to stderr, because the command's stdout may be a log. */
function setUp(command, args) {
  return spawnSync(command, args, { cwd: root, stdio: ["ignore", 2, 2] }).status === 0;
}

function fail(message) {
  console.error(message);
  process.exit(1);
}

function nodeDirectory() {
  const [major, minor] = process.versions.node.split(".").map(Number);
  if (major > 22 || (major === 22 && minor >= 19)) return dirname(process.execPath);

  const fromConda = join(condaPrefix, "bin");
  const fromNpm = join(npmPrefix, "node_modules/node/bin");
  const fetched = [fromConda, fromNpm].find((directory) => existsSync(join(directory, "node")));
  if (fetched) return fetched;

  console.error(`Node ${process.versions.node} is too old, so Node 24 is being installed in .node/`);
  if (setUp("micromamba", ["create", "-qy", "-p", condaPrefix, "-c", "conda-forge", "nodejs=24"]))
    return fromConda;
  if (setUp("npm", ["install", "--no-save", "--prefix", npmPrefix, "node@24"])) return fromNpm;
  return fail("Node 24 could not be installed. Install Node 22.19 or newer, and try again.");
}

function isInstalled() {
  const installed = statSync(join(root, "node_modules/.package-lock.json"), { throwIfNoEntry: false });
  return installed !== undefined && installed.mtimeMs >= statSync(join(root, "package-lock.json")).mtimeMs;
}

const build = process.argv[2] === "--build";
const [command, ...args] = process.argv.slice(build ? 3 : 2);
process.env.PATH = [join(root, "node_modules/.bin"), nodeDirectory(), process.env.PATH].join(delimiter);

if (!isInstalled() && !setUp("npm", ["ci", "--include=dev", "--ignore-scripts"])) fail("npm ci failed.");
if (build && !setUp("node", ["apps/middleware/scripts/bundle.ts"])) fail("The build failed.");

const child = spawn(command, args, { stdio: "inherit" });
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => child.kill(signal));
child.on("error", (error) => fail(`${command} could not be run: ${error.message}`));
child.on("exit", (code, signal) => process.exit(code ?? 128 + constants.signals[signal]));
