// Usage: npm run bench -- [--smoke] [PART...]. docs/performance.md has the method and the figures.
import { spawnSync } from "node:child_process";
import { rmSync } from "node:fs";
import { cpus, totalmem } from "node:os";
import { createBench, type Part } from "./bench.ts";
import { push, wait } from "./parts/agent.ts";
import { classify } from "./parts/classify.ts";
import { commands, startUp } from "./parts/commands.ts";
import { history } from "./parts/history.ts";
import { hook, mix, reads, rules, tls, writes } from "./parts/load.ts";

const PARTS = new Map<string, Part>(
  Object.entries({
    mix,
    reads,
    writes,
    hook,
    rules,
    tls,
    classify,
    "start-up": startUp,
    commands,
    history,
    push,
    wait,
  }),
);

function refuse(message: string): never {
  console.error(message);
  process.exit(2);
}

const words = process.argv.slice(2);
const names = words.filter((word) => word !== "--smoke");
const parts = (names.length > 0 ? names : [...PARTS.keys()]).map(
  (name) => PARTS.get(name) ?? refuse(`"${name}" is not a part. They are: ${[...PARTS.keys()].join(", ")}.`),
);
if (process.platform !== "linux")
  refuse("The benchmark reads memory and CPU time from /proc, so it needs Linux.");
const h2load = spawnSync("h2load", ["--version"], { encoding: "utf8" });
if (h2load.error) refuse("h2load is not on PATH. Debian's package is nghttp2-client.");

const bench = createBench(words.includes("--smoke"));
process.on("exit", () => rmSync(bench.folder, { recursive: true, force: true, maxRetries: 3 }));
process.on("SIGINT", () => process.exit(130)).on("SIGTERM", () => process.exit(143));

const machine = `${cpus().length} cores of ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GiB`;
console.log(`${machine}, Node ${process.versions.node}, ${h2load.stdout.trim()}`);
if (bench.isSmoke)
  console.log("A smoke run: it checks the harness and the replies. Its figures mean nothing.");
for (const part of parts) await part(bench);
