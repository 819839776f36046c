import { setTimeout as sleep } from "node:timers/promises";
import { type GateRequest, GENERATIONS } from "@oked-openshell/testkit/supervisor";
import { itemAt } from "../item-at.ts";
import { mib, type Rig } from "./rig.ts";
import { frameOf, inLanes, openWire } from "./wire.ts";

const READINGS = 10;
/** Entries live up to 30 minutes. The clock gains an hour between readings, in this many steps. */
const STEPS_PER_READING = 20;
const STEP_MS = 3_600_000 / STEPS_PER_READING;
/** The server sweeps every 2 s. */
const SWEEP_WAIT_MS = 2500;
const ALLOWED_GROWTH = 1.2;

/** Sandboxes, paths and bodies keep changing, so that anything kept for each would show. */
function requestNumber(n: number): GateRequest {
  const repo = "/repos/acme/web";
  const sandboxId = `sb-${Math.floor(n / 500)}`;
  const post = (path: string, body: object): GateRequest => ({
    sandboxId,
    method: "POST",
    path,
    body: JSON.stringify(body),
  });
  const slot = n % 100;
  // Each risky request is sent twice: once to ask, and 200 requests later to hear the answer.
  if (slot === 0) return post(`${repo}/issues`, { title: `Issue ${n % 500 < 200 ? n : n - 200}` });
  if (slot < 15)
    return post(`${repo}/issues/${n}/comments`, { body: `Comment ${n} ${"text ".repeat(slot * 20)}` });
  if (slot < 40) return post("/graphql", { query: `query Q${n} { node(id: "${n}") { id } }` });
  if (slot < 45)
    return { ...post("/mcp", { jsonrpc: "2.0", id: n, method: "ping" }), host: `h${n}.example.com` };
  return { sandboxId, path: `/repos/acme/repo-${n}/issues`, query: `page=${n}` };
}

/** Sends mixed requests, and says whether memory and state stopped growing after the first third. */
export async function soakMemory(rig: Rig, total: number): Promise<boolean> {
  const { oked } = rig;
  oked.onApproval = () => (oked.approvals.length % 4 === 0 ? "denied" : "approved");
  const wire = openWire(rig.server.port);
  const streaming = itemAt(rig.callers, GENERATIONS.indexOf("streaming"));
  const answers: Record<string, number> = {};
  let sent = 0;

  async function sendNext(): Promise<void> {
    const request = requestNumber(sent++);
    const answer =
      sent % 21 === 0
        ? (await streaming.evaluate(request)).reasonCode || "allowed"
        : await wire.send(frameOf(request));
    answers[answer] = (answers[answer] ?? 0) + 1;
  }

  const rows = [];
  for (let step = 1; step <= READINGS * STEPS_PER_READING; step++) {
    const target = (total * step) / (READINGS * STEPS_PER_READING);
    await inLanes(32, async () => sent < target && (await sendNext(), true));
    if (step % STEPS_PER_READING === 0) {
      await sleep(SWEEP_WAIT_MS);
      const [{ rss, heapUsed }, { entries, bytes }] = [await rig.read(), await rig.state()];
      const sizes = { rssMiB: mib(rss), heapMiB: mib(heapUsed), stateMiB: mib(bytes), entries };
      rows.push({ requests: sent, approvals: oked.approvals.length, ...sizes });
    }
    rig.advance(STEP_MS);
  }
  wire.session.destroy();
  console.table(rows);
  console.table(answers);

  const [early, last] = [itemAt(rows, 2), itemAt(rows, -1)];
  const measures = ["rssMiB", "heapMiB", "stateMiB"] as const;
  return !answers["failed"] && measures.every((name) => last[name] <= early[name] * ALLOWED_GROWTH);
}
