import type { GateRequest } from "@oked-openshell/testkit/supervisor";
import { type Rig, waitFor } from "./rig.ts";
import { PLAIN, SHAPES } from "./shapes.ts";
import { frameOf, openWire } from "./wire.ts";

const TRIES = 5;
const ALLOWED_RATIO = 10;

/** Measures how long each shape holds the event loop, from its arrival until its card is up. */
export async function soakBodies(rig: Rig): Promise<boolean> {
  const wire = openWire(rig.server.port);
  const rows: Record<string, { answer: string; stallMs: number; ratio: number }> = {};
  let sandboxes = 0;

  async function send(request: GateRequest): Promise<{ answer: string; stallMs: number }> {
    const frame = frameOf({ ...request, sandboxId: `sb-${sandboxes++}` });
    const cards = rig.oked.approvals.length;
    await rig.read();
    const answer = await wire.send(frame);
    const isGated = answer.includes("pending");
    if (isGated) await waitFor("a card", () => rig.oked.approvals[cards]);
    return { answer: isGated ? "card" : answer, stallMs: (await rig.read()).stallMs };
  }

  for (const [name, make] of Object.entries(SHAPES)) {
    const request = make();
    let [answer, stallMs, plainMs] = ["", Infinity, Infinity];
    // By turns, since the machine's speed drifts. The least counts, since a first try pays for compiling.
    for (let round = 0; round < TRIES; round++) {
      plainMs = Math.min(plainMs, (await send(PLAIN)).stallMs);
      const sent = await send(request);
      [answer, stallMs] = [sent.answer, Math.min(stallMs, sent.stallMs)];
    }
    rows[name] = { answer, stallMs: Math.round(stallMs), ratio: Math.round((stallMs / plainMs) * 10) / 10 };
  }
  wire.session.destroy();
  console.table(rows);
  return Object.values(rows).every(({ answer, ratio }) => answer !== "failed" && ratio <= ALLOWED_RATIO);
}
