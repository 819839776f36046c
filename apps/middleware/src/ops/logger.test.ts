import { expect, test } from "vitest";
import { createLogger } from "./logger.ts";

function setUp(maxBuffered?: number) {
  const writes: { lines: object[]; done: (error?: Error) => void }[] = [];
  const parse = (text: string) =>
    text
      .trimEnd()
      .split("\n")
      .map((line) => JSON.parse(line));
  const logger = createLogger((text, done) => writes.push({ lines: parse(text), done }), maxBuffered);
  const write = async (index: number) => (
    await expect.poll(() => writes[index]).toBeDefined(),
    writes[index]
  );
  return { logger, write, writes };
}

test("writes one line for each event, in one batch", async () => {
  const { logger, write } = setUp();
  logger.log("first", { text: 'a "quote"\nand a line', none: null, absent: undefined });
  logger.log("second", {});
  expect((await write(0)).lines).toEqual([
    { ts: expect.stringMatching(/^\d{4}-.*Z$/), event: "first", text: 'a "quote"\nand a line', none: null },
    { ts: expect.any(String), event: "second" },
  ]);
});

test("holds a bounded amount for a blocked reader, and then says how much it dropped", async () => {
  const { logger, write, writes } = setUp(1000);
  logger.log("first", {});
  const blocked = await write(0);
  for (let n = 0; n < 500; n++) logger.log("next", { n });
  await logger.flush(30);
  expect(writes).toHaveLength(1);

  blocked.done();
  const { lines } = await write(1);
  expect(lines.length).toBeLessThan(25);
  expect(lines.at(-1)).toMatchObject({ event: "log_dropped", lines: 500 - (lines.length - 1) });
  expect(logger.dropped).toBe(500 - (lines.length - 1));
});

test("counts the lines of a failed write, and tells of them when writes work again", async () => {
  const { logger, write } = setUp();
  logger.log("a", {});
  logger.log("b", {});
  (await write(0)).done(new Error("ENOSPC"));
  expect((await write(1)).lines).toMatchObject([{ event: "log_dropped", lines: 2 }]);
});
