// Measures the built server under load. See docs/reliability.md.
import { parseArgs } from "node:util";
import { soakBodies } from "./bodies.ts";
import { soakMemory } from "./memory.ts";
import { soakNeighbours } from "./neighbours.ts";
import { withRig } from "./rig.ts";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { requests: { type: "string", default: "1000000" } },
});

const requests = Number(values.requests);
if (!(requests > 0)) throw new Error("--requests takes a number above 0.");

const PARTS = new Map<string, () => Promise<boolean>>([
  ["memory", () => withRig((rig) => soakMemory(rig, requests))],
  ["neighbours", soakNeighbours],
  ["bodies", () => withRig(soakBodies, [])],
  ["bodies-with-rules", () => withRig(soakBodies)],
]);

for (const name of positionals.length > 0 ? positionals : PARTS.keys()) {
  const part = PARTS.get(name);
  if (!part) throw new Error(`There is no part "${name}". Choose from ${[...PARTS.keys()].join(", ")}.`);
  const holds = await part();
  console.log(`${name}: ${holds ? "holds" : "DOES NOT HOLD"}`);
  if (!holds) process.exitCode = 1;
}
