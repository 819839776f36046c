// What an agent meets, through the supervisor stand-in with a real git and a real oked-wait.
import assert from "node:assert/strict";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { startStack } from "@oked-openshell/testkit/stack";
import type { Part } from "../bench.ts";
import { median, printTable } from "../report.ts";
import { memoryMib } from "../servers.ts";

const CLONE = "git clone -q https://github.com/acme/web.git; cd web; git config core.compression 0";
/** oked-wait tries about once a second, so the answers are spread evenly over two of its pauses. */
const ANSWER_SPREAD_MS = 2000;
const FIRST_ANSWER_MS = 1000;

export const push: Part = async ({ folder, isSmoke }) => {
  const mib = isSmoke ? 5 : 200;
  const stack = await startStack({ generation: "streaming", timeoutMs: 20_000 });
  try {
    stack.oked.onApproval = () => "approved";
    const pid = stack.server.process.pid ?? 0;
    const commit = `head -c ${mib}M /dev/urandom > big; git add big; git commit -qm Big`;
    const script = `${CLONE}; ${commit}; ${join(folder, "dist/assets/oked-wait.mjs")} -- git push -q; git rev-parse HEAD`;
    const before = memoryMib(pid, "VmRSS");
    const { stdout, stderr } = await stack.supervisor.run("sh", ["-ec", script]);
    assert.equal(stack.github.repo().tip("main"), stdout.trim(), stderr);
    assert.equal(stack.oked.approvals.length, 1);
    const peak = memoryMib(pid, "VmHWM");
    printTable(`A push of ${mib} MiB, held and then approved`, [
      { "Memory before, MiB": before, "Peak, MiB": peak, "Added, MiB": peak - before },
    ]);
  } finally {
    await stack.close();
  }
};

export const wait: Part = async ({ folder, isSmoke }) => {
  const trials = isSmoke ? 1 : 11;
  const stack = await startStack();
  const { supervisor, oked, github } = stack;
  try {
    assert.equal((await supervisor.run("sh", ["-ec", CLONE])).code, 0);
    const script = `git commit -q --allow-empty -m Change; ${join(folder, "dist/assets/oked-wait.mjs")} -- git push -q`;
    const delays = [];
    for (let trial = 0; trial < trials; trial++) {
      const pushing = supervisor.run("sh", ["-ec", script], { cwd: "web" });
      const { id } = await oked.nextApproval();
      if (!isSmoke) await sleep(FIRST_ANSWER_MS + (ANSWER_SPREAD_MS * trial) / trials);
      const saidYesAt = Date.now();
      oked.decide(id, "approved");
      const { code, stderr } = await pushing;
      assert.deepEqual([code, github.writes.length], [0, trial + 1], stderr);
      delays.push((github.writes[trial]?.at ?? NaN) - saidYesAt);
    }
    printTable("From the yes to GitHub, under oked-wait", [
      {
        Pushes: trials,
        "Median, ms": median(delays),
        "Least, ms": Math.min(...delays),
        "Most, ms": Math.max(...delays),
      },
    ]);
  } finally {
    await stack.close();
  }
};
