import { setTimeout as sleep } from "node:timers/promises";
import { itemAt } from "../item-at.ts";
import { mib, type Rig, withRig } from "./rig.ts";
import { frameOf, inLanes, openWire, type Wire } from "./wire.ts";

/** Misbehaves until `goesOn` is false, and gives the number of calls that it made. */
type Nuisance = (rig: Rig, wire: Wire, goesOn: () => boolean) => Promise<number>;

const HALF_MS = 10_000;
/** The timeout of the example registration. */
const GATEWAY_TIMEOUT_MS = 2000;
const ISSUES = "/repos/acme/web/issues";
const COMMENTS = `${ISSUES}/1/comments`;

const post = (sandboxId: string, path: string, text: string): Buffer =>
  frameOf({ sandboxId, method: "POST", path, body: JSON.stringify({ body: text }) });
const READ = frameOf({ sandboxId: "noisy", path: ISSUES });
const LARGE = post("noisy", COMMENTS, "word ".repeat(830_000));

const flood =
  (lanes: number, frameFor: (n: number) => Buffer): Nuisance =>
  async (_, wire, goesOn) => {
    let calls = 0;
    await inLanes(lanes, async () => (await wire.send(frameFor(calls++)), goesOn()));
    return calls;
  };

/** Keeps opening calls, and never sends their last byte. */
const stall: Nuisance = async (_, wire, goesOn) => {
  let calls = 0;
  for (; goesOn(); calls++) {
    wire.open().resume().write(LARGE.subarray(0, -1));
    await sleep(50);
  }
  return calls;
};

const NUISANCES: Readonly<Record<string, Nuisance>> = {
  nothing: () => Promise.resolve(0),
  "flood of risky writes": flood(512, (n) => post("noisy", ISSUES, `Issue ${n}`)),
  "flood of 4 MiB comments": flood(16, () => LARGE),
  "stalled 4 MiB uploads": stall,
  "blocked stdout, flood of reads"(rig, wire, goesOn) {
    rig.server.process.stdout.pause();
    return flood(512, () => READ)(rig, wire, goesOn);
  },
};

/** A quiet sandbox reads and seeks approvals on its own connection, while another is a nuisance. */
async function liveBeside(rig: Rig, nuisance: Nuisance) {
  rig.oked.onApproval = ({ metadata }) => (metadata?.["sandboxId"] === "quiet" ? "approved" : undefined);
  const [noisy, quiet] = [openWire(rig.server.port), openWire(rig.server.port)];
  const endsAt = performance.now() + 2 * HALF_MS;
  const goesOn = (): boolean => performance.now() < endsAt;
  const latencies: number[] = [];
  let [wrong, approved] = [0, 0];

  async function timed(frame: Buffer): Promise<string> {
    const started = performance.now();
    const answer = await quiet.send(frame);
    latencies.push(performance.now() - started);
    return answer;
  }

  async function work(): Promise<boolean> {
    if ((await timed(frameOf({ sandboxId: "quiet", path: ISSUES }))) !== "allowed") wrong++;
    const answer = await timed(post("quiet", ISSUES, `Issue ${approved}`));
    if (answer === "allowed") approved++;
    else if (!answer.includes("pending")) wrong++;
    await sleep(50);
    return goesOn();
  }

  const [calls, halfway] = await Promise.all([
    nuisance(rig, noisy, goesOn),
    sleep(HALF_MS).then(() => rig.read()),
    inLanes(1, work),
  ]);
  const end = await rig.read();
  for (const { session } of [noisy, quiet]) session.destroy();
  rig.server.process.stdout.resume();

  latencies.sort((a, b) => a - b);
  const medianMs = Math.round(itemAt(latencies, latencies.length >> 1));
  const worstMs = Math.round(itemAt(latencies, -1));
  return { calls, medianMs, worstMs, wrong, approved, rssMiB: `${mib(halfway.rss)}, ${mib(end.rss)}` };
}

/** Says whether the quiet sandbox had right answers, in time, beside each nuisance. */
export async function soakNeighbours(): Promise<boolean> {
  const rows: Record<string, Awaited<ReturnType<typeof liveBeside>>> = {};
  for (const [name, nuisance] of Object.entries(NUISANCES))
    rows[name] = await withRig((rig) => liveBeside(rig, nuisance));
  console.table(rows);
  return Object.values(rows).every(
    (row) => row.wrong === 0 && row.approved > 0 && row.worstMs < GATEWAY_TIMEOUT_MS,
  );
}
