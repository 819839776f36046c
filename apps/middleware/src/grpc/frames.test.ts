import { PassThrough } from "node:stream";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { createBudget } from "../budget.ts";
import { createFrameReader, toFrame } from "./frames.ts";

test("finds the same frames however the bytes are cut, and notices a missing end", async () => {
  const cuts = fc.array(fc.integer({ min: 1, max: 30 }), { minLength: 1 });
  const property = fc.asyncProperty(
    fc.array(fc.uint8Array()),
    cuts,
    fc.boolean(),
    async (messages, sizes, isCut) => {
      const frames = messages.map(toFrame);
      const bytes = Buffer.concat(
        isCut ? [...frames, toFrame(Buffer.alloc(9)).subarray(0, 1 + (sizes[0] % 13))] : frames,
      );
      const stream = new PassThrough({ objectMode: true });
      const reader = createFrameReader(stream, { lease: createBudget(1e9).lease(0), maxMessageBytes: 100 });
      for (let at = 0, i = 0; at < bytes.length; i++)
        stream.write(bytes.subarray(at, (at += sizes[i % sizes.length])));
      stream.end();
      const next = async () => (await reader.gather(1), reader.shift());

      for (const frame of frames) expect(await next()).toEqual(frame);
      if (isCut) await expect(next()).rejects.toThrow("cut short");
      else expect(await next()).toBeUndefined();
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 300 });
});
