import assert from "node:assert/strict";
import { Failure, toFailure } from "../src/failure.ts";
import { dotGithubOf, idOf, subjectOf } from "../src/git/objects.ts";
import { openPack } from "../src/git/pack.ts";
import { makeCorpus, type Sample } from "./corpus.ts";
import { createRandom, draftsOf, mutateBytes, mutateDrafts, pick } from "./mutate.ts";
import { type Draft, TYPE_CODES, writePack } from "./write-pack.ts";

const UNEXPECTED = toFailure(new Error()).message;

/** Makes one input from a seed and reads it. Rejects on a fault, else tells how the reading ended. */
export async function createTrial(): Promise<(seed: number) => Promise<string>> {
  const corpus = await Promise.all(
    makeCorpus().map(async (sample) => ({ sample, drafts: await draftsOf(sample.bytes) })),
  );

  return (seed) => {
    const random = createRandom(seed);
    const { sample, drafts: original } = pick(random, corpus);
    const drafts = [...original];
    const mode = random(10);
    if (mode === 0) return read(sample, writePack(drafts, random(10)), drafts, true);
    if (mode > 2) for (let left = 1 + random(4); left > 0; left--) mutateDrafts(random, drafts);
    let bytes = mode > 2 ? writePack(drafts, random(2)) : sample.bytes;
    if (mode <= 3) for (let left = 1 + random(3); left > 0; left--) bytes = mutateBytes(random, bytes);
    return read(sample, bytes, drafts, false);
  };
}

async function read(sample: Sample, bytes: Buffer, drafts: Draft[], isIntact: boolean): Promise<string> {
  const memory = { held: 0 };
  const pack = openPack(bytes, memory);
  let refusal: string | undefined;
  async function mayRefuse(work: () => unknown): Promise<void> {
    try {
      await work();
    } catch (error) {
      if (isIntact || !(error instanceof Failure)) throw error;
      refusal = error.message;
    }
  }

  await mayRefuse(() => pack.ancestry(sample.tip));
  for (const base of sample.bases) pack.supply(base);
  for (const [id, { type, data }] of sample.objects) {
    const found = await pack.find(id, type);
    assert(found ? found.equals(data) : !isIntact, `${type} ${id} is not as git has it`);
  }
  // A changed object has a new id, under which it reaches the parsers of commits and trees.
  for (const { code, data } of drafts) {
    if (code === TYPE_CODES.tree) await mayRefuse(() => dotGithubOf(data));
    if (code !== TYPE_CODES.commit) continue;
    assert(!subjectOf(data).includes("\n"));
    await mayRefuse(() => pack.ancestry(idOf({ type: "commit", data })));
  }
  await pack.find("", "tree");
  await pack.close();
  assert.equal(memory.held, 0);
  assert.notEqual(pack.fault?.message, UNEXPECTED);
  assert(!isIntact || !pack.fault);
  return refusal ?? pack.fault?.message ?? "Read to the end.";
}
