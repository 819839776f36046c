import { setTimeout as sleep } from "node:timers/promises";
import { playAgent } from "./agent.ts";
import { playApprover } from "./approver.ts";
import type { History, Terms } from "./check/history.ts";
import { injectFaults, type Weather } from "./faults.ts";
import { createRandom, type Random } from "./random.ts";
import { startWorld, type StoreKind } from "./world.ts";

export interface Plan extends Omit<Weather, "isOver"> {
  readonly seed: string;
  readonly store: StoreKind;
  readonly terms: Terms;
  readonly sandboxes: number;
  /** The run goes on until it has had this many of both, or `limitMs` has passed. */
  readonly approvals: number;
  readonly faults: number;
  readonly limitMs: number;
  /** After the last fault, every request must reach its final answer within this time. */
  readonly settleMs: number;
  readonly losesSpends?: boolean;
}

const AGENTS_PER_SANDBOX = 4;

/** Plays one run, and gives what the agents and the approval service saw. */
export async function play(plan: Plan): Promise<History> {
  const { terms } = plan;
  const randomFor = (actor: string): Random => createRandom(plan.seed, actor);
  const world = await startWorld(plan.store, terms);
  const { oked } = world;
  let calmSince = Infinity;
  try {
    if (plan.losesSpends) await world.loseSpends();
    const giveUpAt = Date.now() + plan.limitMs;
    const isOver = (faults: readonly unknown[]): boolean =>
      Date.now() > giveUpAt || (oked.approvals.length >= plan.approvals && faults.length >= plan.faults);
    const isEnding = (): boolean => Date.now() >= calmSince;
    const shift = { terms, isEnding, isOver: () => Date.now() > calmSince + plan.settleMs };

    playApprover(oked, randomFor("approver"), terms, isEnding);
    // The first sandbox has more agents than it may have open approvals.
    const agents = Array.from({ length: plan.sandboxes }, (_, sandbox) =>
      Array.from({ length: sandbox === 0 ? terms.maxOpen + 2 : AGENTS_PER_SANDBOX }, (_, desk) =>
        playAgent(world, { sandboxId: `sb-${sandbox}`, desk }, randomFor, shift),
      ),
    );
    const faults = plan.faults > 0 ? await injectFaults(world, randomFor, { ...plan, isOver }) : [];
    while (!isOver(faults)) await sleep(100);
    calmSince = Date.now();

    const jobs = (await Promise.all(agents.flat())).flat();
    return { terms, jobs, faults, cards: oked.approvals, keys: oked.keys, endedAt: Date.now() };
  } finally {
    calmSince = -Infinity;
    await world.close();
  }
}
