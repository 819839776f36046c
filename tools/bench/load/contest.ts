import assert from "node:assert/strict";
import type { Bench } from "../bench.ts";
import { figure, median, printTable, quantile } from "../report.ts";
import { cpuMs, type LogLine, memoryMib, type Server } from "../servers.ts";
import type { Source } from "./h2load.ts";

const RUN_SECONDS = 1.5;
const WARM_UP_SECONDS = 3;
/** Every run is a multiple of this, so that each share is whole, and fills its streams. */
const BATCH = 40;

export interface Contender {
  readonly name: string;
  readonly server: Server;
  readonly sources: readonly Source[];
  /** The floor writes no log. */
  readonly isSilent?: boolean;
}

interface Run {
  readonly seconds: number;
  readonly perSecond: number;
  readonly p99: number;
  readonly cpuMicroseconds: number;
  /** Of all requests, those that opened or spent an approval. */
  readonly approvalShare: number;
}

function count(lines: readonly LogLine[], key: string, value: string): number {
  return lines.filter((line) => line[key] === value).length;
}

/** Every request has its line, every approval got its yes, and nothing else happened. */
async function checkLog(server: Server, requests: number, approvals: number): Promise<number> {
  const lines = await server.takeLog(
    (lines) =>
      count(lines, "event", "evaluate") >= requests && count(lines, "decision", "approved") >= approvals,
  );
  const expected = /^(evaluate|approval_(requested|created|decided))$/;
  assert.equal(
    lines.find(({ event }) => !expected.test(String(event))),
    undefined,
  );
  assert.equal(count(lines, "event", "evaluate"), requests);
  const [opened, spent] = [count(lines, "event", "approval_requested"), count(lines, "via", "human")];
  assert.deepEqual([opened, spent], [approvals, approvals]);
  return (opened + spent) / requests;
}

/** Sends a set number of each kind of request, and times all of them from the first to the last. */
async function run({ server, sources, isSilent }: Contender, size: number): Promise<Run> {
  const counts = sources.map(({ share }) => Math.round(share * size));
  const starts = sources.map((source, index) => source.prepare(counts[index] ?? 0));
  const cpuBefore = cpuMs(server.pid);
  const timings = (await Promise.all(starts.map((start) => start()))).flatMap((read) => read());
  const approvals = sources.reduce(
    (sum, source, index) => sum + (source.opens ? (counts[index] ?? 0) / 2 : 0),
    0,
  );
  const approvalShare = isSilent ? 0 : await checkLog(server, timings.length, approvals);

  const first = timings.reduce((time, [start]) => Math.min(time, start), Infinity);
  const last = timings.reduce((time, [start, ms]) => Math.max(time, start + ms), 0);
  const seconds = (last - first) / 1000;
  return {
    seconds,
    perSecond: size / seconds,
    p99: quantile(
      timings.map(([, ms]) => ms),
      0.99,
    ),
    cpuMicroseconds: (1000 * (cpuMs(server.pid) - cpuBefore)) / size,
    approvalShare,
  };
}

/** Gives the size of a run that lasts about `RUN_SECONDS`. */
async function warmUp(contender: Contender): Promise<number> {
  let size = BATCH;
  for (let spent = 0; spent < WARM_UP_SECONDS;) {
    const { seconds, perSecond } = await run(contender, size);
    size = BATCH * Math.ceil((perSecond * RUN_SECONDS) / BATCH);
    spent += seconds;
  }
  return size;
}

/** Runs the contenders by turns, prints their medians beside the first one's, and closes them. */
export async function contest(bench: Bench, title: string, contenders: readonly Contender[]): Promise<void> {
  const entrants = [];
  for (const contender of contenders) {
    // Describing the load has already made a call.
    const samples = contender.isSilent ? 0 : contender.sources.filter(({ opens }) => !opens).length;
    await contender.server.takeLog((lines) => count(lines, "event", "evaluate") >= samples);
    entrants.push({ contender, size: bench.isSmoke ? BATCH : await warmUp(contender), runs: [] as Run[] });
  }
  for (let round = 0; round < bench.rounds; round++) {
    for (const { contender, size, runs } of entrants) runs.push(await run(contender, size));
  }

  const results = entrants.map(({ contender: { name, server }, runs }) => {
    const of = (key: keyof Run): number => median(runs.map((each) => each[key]));
    const rates = runs.map(({ perSecond }) => perSecond);
    const range = `${figure(Math.min(...rates))} to ${figure(Math.max(...rates))}`;
    return { name, of, range, rate: of("perSecond"), p99: of("p99"), peak: memoryMib(server.pid, "VmHWM") };
  });
  const hasApprovals = results.some(({ of }) => of("approvalShare") > 0);
  const rows = results.map((result) => {
    const compared = (key: "rate" | "p99" | "peak"): string =>
      figure(result[key]) +
      (result === results[0] ? "" : ` (${(result[key] / (results[0]?.[key] ?? NaN)).toFixed(2)}x)`);
    return {
      Server: result.name,
      "Requests/s": compared("rate"),
      "Range of runs": result.range,
      "p99, ms": compared("p99"),
      "Peak memory, MiB": compared("peak"),
      "CPU/request, µs": result.of("cpuMicroseconds"),
      ...(hasApprovals && { "Open or spend": `${(100 * result.of("approvalShare")).toFixed(1)}%` }),
    };
  });
  printTable(title, rows);
  await Promise.all(contenders.map(({ server }) => server.close()));
}
