import type { Bench } from "../bench.ts";
import { figure, median, printTable, type Row } from "../report.ts";
import { memoryMib } from "../servers.ts";
import { type Contender, count, run, type Run } from "./run.ts";

const RUN_SECONDS = 0.75;
/** V8 optimises by the call, and few requests of a mix reach the code for approvals. */
const WARM_UP_SECONDS = { passing: 3, withApprovals: 10 };
/** Every run is a multiple of this, so that each share is whole, and fills its streams. */
const BATCH = 40;

interface Entrant extends Contender {
  readonly size: number;
  readonly runs: Run[];
}

/** Gives the size of a run that lasts about `RUN_SECONDS`. */
async function warmUp(contender: Contender): Promise<number> {
  const hasApprovals = contender.sources.some(({ opens }) => opens);
  let size = BATCH;
  for (let left = WARM_UP_SECONDS[hasApprovals ? "withApprovals" : "passing"]; left > 0;) {
    const { seconds, perSecond } = await run(contender, size);
    size = BATCH * Math.ceil((perSecond * RUN_SECONDS) / BATCH);
    left -= seconds;
  }
  return size;
}

const medianOf = ({ runs }: Entrant, key: keyof Run): number => median(runs.map((each) => each[key]));

function rowOf(entrant: Entrant, reference: Entrant): Row {
  function compared(measure: (of: Entrant) => number): string {
    const ratio = measure(entrant) / measure(reference);
    return figure(measure(entrant)) + (entrant === reference ? "" : ` (${ratio.toFixed(2)}x)`);
  }
  const rates = entrant.runs.map(({ perSecond }) => perSecond);
  const approvalShare = medianOf(entrant, "approvalShare");
  return {
    Server: entrant.name,
    "Requests/s": compared((of) => medianOf(of, "perSecond")),
    "Range of runs": `${figure(Math.min(...rates))} to ${figure(Math.max(...rates))}`,
    "p99, ms": compared((of) => medianOf(of, "p99")),
    "Peak memory, MiB": compared(({ server }) => memoryMib(server.pid, "VmHWM")),
    "CPU/request, µs": medianOf(entrant, "cpuMicroseconds"),
    ...(approvalShare > 0 && { "Open or spend": `${(100 * approvalShare).toFixed(1)}%` }),
  };
}

/** Runs all the contenders by turns, prints each beside the first of its group, and closes them. */
export async function contest(
  bench: Bench,
  title: string,
  ...groups: (readonly Contender[])[]
): Promise<void> {
  const pairs: [entrant: Entrant, reference: Entrant][] = [];
  for (const group of groups) {
    let reference: Entrant | undefined;
    for (const contender of group) {
      // Each repeated call has been made once already, to see its reply.
      const samples = contender.isSilent ? 0 : contender.sources.filter(({ opens }) => !opens).length;
      await contender.server.takeLog((lines) => count(lines, "event", "evaluate") >= samples);
      const entrant = { ...contender, size: bench.isSmoke ? BATCH : await warmUp(contender), runs: [] };
      pairs.push([entrant, (reference ??= entrant)]);
    }
  }
  for (let round = 0; round < bench.rounds; round++) {
    for (const [entrant] of pairs) entrant.runs.push(await run(entrant, entrant.size));
  }
  printTable(
    title,
    pairs.map((pair) => rowOf(...pair)),
  );
  await Promise.all(pairs.map(([{ server }]) => server.close()));
}
