import assert from "node:assert/strict";
import { quantile } from "../report.ts";
import { cpuMs, type LogLine, type Server } from "../servers.ts";
import type { Source } from "./h2load.ts";

export interface Contender {
  readonly name: string;
  readonly server: Server;
  readonly sources: readonly Source[];
  /** The floor writes no log. */
  readonly isSilent?: boolean;
}

export interface Run {
  readonly seconds: number;
  readonly perSecond: number;
  readonly p99: number;
  readonly cpuMicroseconds: number;
  /** Of all requests, those that opened or spent an approval. */
  readonly approvalShare: number;
}

export function count(lines: readonly LogLine[], key: string, value: string): number {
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
export async function run({ server, sources, isSilent }: Contender, size: number): Promise<Run> {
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
