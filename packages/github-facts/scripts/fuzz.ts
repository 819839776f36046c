// Usage: npm run fuzz -- [seconds] [seed]
import { createTrial } from "./trial.ts";

const [seconds = 60, firstSeed = Math.floor(Math.random() * 2 ** 30)] = process.argv.slice(2).map(Number);
if (!(seconds > 0) || !Number.isInteger(firstSeed)) {
  console.error("Usage: npm run fuzz -- [seconds] [seed]");
  process.exit(2);
}

const trial = await createTrial();
const endings = new Map<string, number>();
const end = performance.now() + seconds * 1000;
let seed = firstSeed;
let costliest = { seed, cpuMs: 0 };
console.log(`Fuzzing the pack reader for ${seconds} s from seed ${firstSeed}.`);
do {
  const before = process.cpuUsage();
  const ending = await trial(seed).catch((error: unknown) => {
    console.error(`Repeat this fault with: npm run fuzz -- 1 ${seed}`);
    throw error;
  });
  const { user, system } = process.cpuUsage(before);
  const cpuMs = Math.round((user + system) / 1000);
  if (cpuMs > costliest.cpuMs) costliest = { seed, cpuMs };
  endings.set(ending, (endings.get(ending) ?? 0) + 1);
  seed++;
} while (performance.now() < end);

for (const [ending, count] of endings) console.log(`${String(count).padStart(9)}  ${ending}`);
console.log(
  `${seed - firstSeed} inputs, no fault. Seed ${costliest.seed} cost the most: ${costliest.cpuMs} ms of CPU.`,
);
