// The requests that need a person must all differ, and h2load sends only one body, so we send these.
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { type Entry, entryOf, hashOf } from "../references/baseline-gate.ts";
import { PENDING } from "../references/protocol.ts";
import { gated } from "../requests.ts";
import type { Source, Timing } from "./h2load.ts";
import { type Call, dial, type Endpoint, headOf, send, unaryCall } from "./wire.ts";

const SANDBOXES = 20;
const SEEDING_STREAMS = 4;

/** `ask` makes a timed call, and gives its verdict. */
type Step = (ask: (call: Call) => Promise<string>) => Promise<void>;

const sandboxOf = (number: number): string => `sb-${number % SANDBOXES}`;
const callOf = (number: number): Call => unaryCall(gated(number), sandboxOf(number));

/** Runs the steps in order, `streams` at a time, on one connection. */
async function inStreams(endpoint: Endpoint, streams: number, steps: readonly Step[]): Promise<Timing[]> {
  const session = dial(endpoint);
  const timings: Timing[] = [];
  async function ask(call: Call): Promise<string> {
    const started = performance.now();
    const { verdict } = await send(session, endpoint, call);
    timings.push([performance.timeOrigin + started, performance.now() - started]);
    return verdict;
  }
  const shared = steps.values();
  const stream = async (): Promise<void> => {
    for (const step of shared) await step(ask);
  };
  await Promise.all(Array.from({ length: streams }, stream)).finally(() => session.close());
  return timings;
}

function opening(call: Call): Step {
  return async (ask) => assert.equal(await ask(call), PENDING);
}

/** A yes that has not arrived yet costs a further request, which is counted. */
function spending(call: Call): Step {
  return async (ask) => {
    for (let verdict = await ask(call); verdict !== "allow"; verdict = await ask(call))
      assert.equal(verdict, PENDING);
  };
}

/** Raises the first `live` approvals, as an agent would. */
export async function openLive(endpoint: Endpoint, live: number): Promise<void> {
  const steps = Array.from({ length: live }, (_, number) => opening(callOf(number)));
  await inStreams(endpoint, SEEDING_STREAMS, steps);
}

/** The same approvals as the baseline's state file, since raising 10,000 there would take minutes. */
export function liveEntries(live: number): [string, Entry][] {
  return Array.from({ length: live }, (_, number) => {
    const request = gated(number);
    const head = headOf(request, sandboxOf(number));
    const decided = { approvalId: randomUUID(), receiptId: `rcpt_${"0".repeat(26)}`, decidedAt: Date.now() };
    return [hashOf(head, request.body), { ...entryOf(head), status: "approved", ...decided }];
  });
}

/** Spends the oldest yes and opens a new approval by turns, so that `live` of them stay. */
export function turnOver(endpoint: Endpoint, options: Record<"live" | "share" | "streams", number>): Source {
  let oldest = 0;
  return {
    share: options.share,
    opens: true,
    prepare(count) {
      const numbers = Array.from({ length: count / 2 }, () => oldest++);
      const steps = numbers.flatMap((old) => [spending(callOf(old)), opening(callOf(old + options.live))]);
      return async () => {
        const timings = await inStreams(endpoint, options.streams, steps);
        return () => timings;
      };
    },
  };
}
