import { type Rig, waitFor } from "./rig.ts";
import { SHAPES } from "./shapes.ts";
import { frameOf, openWire } from "./wire.ts";

const TRIES = 3;
const ALLOWED_RATIO = 5;

/** Measures how long each shape holds the event loop, from its arrival until its card is up. */
export async function soakBodies(rig: Rig): Promise<boolean> {
  const wire = openWire(rig.server.port);
  const rows: Record<string, { answer: string; stallMs: number; ratio: number }> = {};
  let sandboxes = 0;
  let plainMs: number | undefined;

  for (const [name, make] of Object.entries(SHAPES)) {
    const request = make();
    const stalls: number[] = [];
    let answer = "";
    for (let round = 0; round < TRIES; round++) {
      const frame = frameOf({ ...request, sandboxId: `sb-${sandboxes++}` });
      const cards = rig.oked.approvals.length;
      await rig.read();
      answer = await wire.send(frame);
      if (answer.includes("pending")) await waitFor(`the card of "${name}"`, () => rig.oked.approvals[cards]);
      stalls.push((await rig.read()).stallMs);
    }
    // The first try also pays for compiling.
    const stallMs = Math.round(Math.min(...stalls));
    plainMs ??= stallMs;
    const ratio = Math.round((stallMs / plainMs) * 10) / 10;
    rows[name] = { answer: answer.includes("pending") ? "card" : answer, stallMs, ratio };
  }
  wire.session.destroy();
  console.table(rows);
  return Object.values(rows).every(({ answer, ratio }) => answer !== "failed" && ratio <= ALLOWED_RATIO);
}
