import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";
import { startOked } from "@oked-openshell/testkit/oked";
import type { Part } from "../bench.ts";
import { median, printTable } from "../report.ts";
import { memoryMib, type Server, startBaseline, startFloor, startOurs } from "../servers.ts";

const RECEIPTS = 100;

/** Plays the CLI for a sandbox whose /sandbox is a folder in HOME. */
const OPENSHELL = `#!/usr/bin/env bash
set -- "\${@//\\/sandbox/$HOME/sandbox}"
if [ "$2" = upload ]; then exec cp "$4" "$5"; else exec "\${@:7}"; fi
`;

/** In an order in which each finds the files that it needs. */
const COMMANDS = [
  "--version",
  "--help",
  "explain -X PUT https://api.github.com/repos/acme/web/pulls/42/merge",
  "init setup",
  "doctor --policy setup/policy.yaml --gateway setup/gateway.toml",
  "service install --print",
  "setup-agent demo",
  "approver people add dana --group default",
  "approver keys list",
  "export",
  "verify ../receipts.jsonl --keys ../keys.json",
];

export const startUp: Part = async (bench) => {
  const oked = await startOked();
  const starters: Record<string, () => Promise<Server>> = {
    Floor: () => startFloor(bench),
    Baseline: () => startBaseline(bench, oked),
    Ours: () => startOurs(bench, oked),
    "Ours, with the built-in approver": () =>
      startOurs(bench, oked, { self_hosted: { listen: "127.0.0.1:0" } }),
  };
  const entrants = Object.entries(starters).map(([name, start]) => {
    return { name, start, ms: [] as number[], mib: [] as number[] };
  });
  for (let round = 0; round < bench.rounds; round++) {
    for (const { start, ms, mib } of entrants) {
      const server = await start();
      ms.push(server.startMs);
      mib.push(memoryMib(server.pid, "VmRSS"));
      await server.close();
    }
  }
  await oked.close();
  const rows = entrants.map(({ name, ms, mib }) => ({
    Server: name,
    ms: median(ms),
    "Memory, MiB": median(mib),
  }));
  printTable("Start-up", rows);
};

async function writeReceipts(folder: string): Promise<void> {
  const oked = await startOked({ onApproval: () => "approved" });
  const call = {
    method: "POST",
    headers: { authorization: `Bearer ${oked.apiKey}` },
    body: '{"action":"a"}',
  };
  for (let count = 0; count < RECEIPTS; count++)
    await (await fetch(`${oked.url}/api/v1/approve`, call)).text();
  await oked.close();
  assert.equal(oked.approvals.length, RECEIPTS);
  const lines = oked.approvals.map(({ receipt }) => JSON.stringify(receipt));
  writeFileSync(join(folder, "receipts.jsonl"), lines.join("\n"));
  writeFileSync(join(folder, "keys.json"), JSON.stringify({ keys: oked.keys }));
}

/** A command that exits with an error fails the run. */
export const commands: Part = async ({ folder, command, rounds }) => {
  await writeReceipts(folder);
  const lines = [["-e", "0"], ...COMMANDS.map((line) => [command, ...line.split(" ")])];
  const times = lines.map((): number[] => []);
  for (let round = 0; round < rounds; round++) {
    const home = mkdtempSync(join(folder, "home-"));
    mkdirSync(join(home, "sandbox"));
    writeFileSync(join(home, "openshell"), OPENSHELL, { mode: 0o755 });
    const env = { HOME: home, PATH: home + delimiter + process.env["PATH"] };
    for (const [index, args] of lines.entries()) {
      const started = performance.now();
      await promisify(execFile)(process.execPath, args, { cwd: home, env });
      times[index]?.push(performance.now() - started);
    }
  }
  const names = ["Node, doing nothing", ...COMMANDS.map((line) => `\`${line}\``)];
  printTable(
    "Commands",
    names.map((name, index) => ({ Command: name, ms: median(times[index] ?? []) })),
  );
};
