// The fault harness. See docs/reliability.md.
import { mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { allEnded } from "./all-ended.ts";
import { check } from "./check/check.ts";
import type { History } from "./check/history.ts";
import { CLOCK_STEPS_MS } from "./faults.ts";
import { type Plan, play } from "./run.ts";

const { values: options } = parseArgs({
  options: {
    short: { type: "boolean", default: false },
    seed: { type: "string", default: "1" },
    store: { type: "string", multiple: true, default: ["sqlite", "postgres"] },
    approvals: { type: "string" },
    faults: { type: "string" },
    minutes: { type: "string", default: "30" },
  },
});

/** A window that was opened on a clock that ran ahead ends late by the same amount. */
const SETTLE_MS = 90_000 + Math.max(...CLOCK_STEPS_MS);

const FULL = {
  terms: { windowMs: 20_000, grantMs: 10_000, maxOpen: 10 },
  sandboxes: 15,
  approvals: 5000,
  faults: 250,
  lastsMs: [300, 2500],
  roundMs: 50_000,
} as const;

/** One round, which holds every kind of fault. */
const SHORT = {
  terms: { windowMs: 5000, grantMs: 3000, maxOpen: 4 },
  sandboxes: 4,
  approvals: 1,
  faults: 1,
  lastsMs: [200, 800],
  roundMs: 8000,
} as const;

function planFor(store: string): Plan {
  if (store !== "sqlite" && store !== "postgres") throw new Error("--store is sqlite or postgres.");
  const size = options.short ? SHORT : FULL;
  const { approvals = size.approvals, faults = size.faults, minutes, seed } = options;
  const numbers = { approvals: Number(approvals), faults: Number(faults), limitMs: Number(minutes) * 60_000 };
  if (!Object.values(numbers).every((value) => value >= 0))
    throw new Error("--approvals, --faults and --minutes take numbers.");
  return { ...size, ...numbers, seed, store, settleMs: SETTLE_MS };
}

function tally(names: readonly string[]): string {
  const groups = [...Map.groupBy(names, (name) => name)].toSorted(([a], [b]) => a.localeCompare(b));
  return groups.map(([name, all]) => `\n    ${String(all.length).padStart(7)}  ${name}`).join("");
}

function describe({ jobs, cards, faults }: History): string {
  const answers = jobs.flatMap(({ tries, isRisky }) =>
    tries.map(({ answer }) => `${isRisky ? "risky" : "ordinary"}: ${answer}`),
  );
  return [
    `  ${cards.length} approvals`,
    `  ${faults.length} faults${tally(faults.map(({ name }) => name))}`,
    `  ${answers.length} tries of ${jobs.length} requests${tally(answers)}`,
  ].join("\n");
}

async function expectNoViolation(plan: Plan): Promise<boolean> {
  const started = Date.now();
  const history = await play(plan);
  const violations = check(history);
  const seconds = Math.round((Date.now() - started) / 1000);
  console.log(`${plan.store}, seed ${plan.seed}, ${seconds} s\n${describe(history)}`);
  console.log(`  ${violations.length} violations${tally(violations.map(({ kind }) => kind))}`);
  for (const { kind, detail } of violations.slice(0, 10)) console.log(`  ${kind}: ${detail}`);
  if (violations.length > 0) {
    const file = join(mkdtempSync(join(tmpdir(), "oked-history-")), "history.json");
    writeFileSync(file, JSON.stringify({ violations, ...history }));
    console.log(`  The history is in ${file}`);
  }
  const isWhole = history.cards.length >= plan.approvals && history.faults.length >= plan.faults;
  if (!isWhole) console.log("  Time ran out before the run reached its size.");
  return isWhole && violations.length === 0;
}

async function expectBrokenStoreCaught(plan: Plan): Promise<boolean> {
  const broken = { sandboxes: 6, approvals: 80, faults: 0, limitMs: 120_000, settleMs: 0, losesSpends: true };
  const history = await play({ ...plan, terms: FULL.terms, ...broken });
  const caught = check(history).filter(({ kind }) => kind === "spent_twice").length;
  const verdict = caught > 0 ? `caught: ${caught} passes on a spent yes` : "NOT CAUGHT";
  console.log(
    `${plan.store} with a trigger that loses spends, ${history.cards.length} approvals: ${verdict}`,
  );
  return caught > 0;
}

const plans = options.store.map(planFor);
const results = await allEnded([...plans.map(expectNoViolation), ...plans.map(expectBrokenStoreCaught)]);
process.exitCode = results.every(Boolean) ? 0 : 1;
