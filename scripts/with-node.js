// Runs a command on a Node that is new enough, with the dependencies installed.
// It must itself run on Node 20. Usage: with-node.js [--no-dev] [--build] COMMAND [ARGUMENT...]
//   --no-dev  The command needs no devDependencies, which are nine tenths of a first install.
//   --build   Bundles oked-openshell first.
import { spawn, spawnSync } from "node:child_process";
import { existsSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { constants } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("..", import.meta.url));
const fetched = join(root, ".node");

/** Set-up writes to stderr, because the command's stdout may be a log. */
function setUp(command, args) {
  return spawnSync(command, args, { cwd: root, stdio: ["ignore", 2, 2] }).status === 0;
}

/** An outer npm hands its settings down, such as those of `install --global` or `pack --dry-run`. */
function npmInstall(prefix, ...args) {
  const here = ["--prefix", prefix, "--no-global", "--location=project", "--no-dry-run", "--no-save"];
  return setUp("npm", ["install", ...here, "--loglevel=error", "--no-audit", "--no-fund", ...args]);
}

function fail(message) {
  console.error(message);
  process.exit(1);
}

/** Installs Node 24 in .node/, and gives the folder within it that has the program. */
function fetchNode() {
  console.error(`Node ${process.versions.node} is too old, so Node 24 is being installed in .node/`);
  rmSync(fetched, { recursive: true, force: true });
  const conda = ["create", "-qy", "-p", join(fetched, "conda"), "-c", "conda-forge", "nodejs=24"];
  if (setUp("micromamba", conda)) return "conda/bin";
  // That package's install script is what brings the program.
  if (npmInstall(join(fetched, "npm"), "--no-ignore-scripts", "node@24")) return "npm/node_modules/node/bin";
  return fail("Node 24 could not be installed. Install Node 22.19 or newer, and try again.");
}

function nodeDirectory() {
  const [major, minor] = process.versions.node.split(".").map(Number);
  if (major > 22 || (major === 22 && minor >= 19)) return dirname(process.execPath);
  // The record is written last, so an install that was interrupted starts afresh.
  const record = join(fetched, "bin-folder");
  if (!existsSync(record)) writeFileSync(record, fetchNode());
  return join(fetched, readFileSync(record, "utf8"));
}

function installDependencies(needsDev) {
  const modifiedAt = (path) => statSync(join(root, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  const isCurrent = modifiedAt("node_modules/.package-lock.json") >= modifiedAt("package-lock.json");
  const hasDev = existsSync(join(root, "node_modules/.bin/vitest"));
  if (isCurrent && (hasDev || !needsDev)) return;
  console.error("Installing dependencies.");
  const dev = needsDev || hasDev ? "--include=dev" : "--omit=dev";
  if (!npmInstall(root, dev, "--ignore-scripts")) fail("They could not be installed.");
}

const words = process.argv.slice(2);
const options = words.splice(
  0,
  words.findIndex((word) => !word.startsWith("--")),
);
const [command, ...args] = words;
process.env.PATH = [join(root, "node_modules/.bin"), nodeDirectory(), process.env.PATH].join(delimiter);

installDependencies(!options.includes("--no-dev"));
if (options.includes("--build") && !setUp("node", ["apps/middleware/scripts/bundle.ts"]))
  fail("The build failed.");

const child = spawn(command, args, { stdio: "inherit" });
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => child.kill(signal));
child.on("error", (error) => fail(`${command} could not be run: ${error.message}`));
child.on("exit", (code, signal) => process.exit(code ?? 128 + constants.signals[signal]));
