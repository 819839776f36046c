import * as fc from "fast-check";
import { expect, test } from "vitest";
import { createBudget } from "./budget.ts";

test("one owner gets half, and the next half of the rest", () => {
  const budget = createBudget(100);
  expect([50, 1].map((bytes) => budget.lease("a").growTo(bytes))).toEqual([true, false]);
  expect([26, 25].map((bytes) => budget.lease("b").growTo(bytes))).toEqual([false, true]);
});

test("never gives out its total, and gets everything back", async () => {
  const step = fc.record({ index: fc.nat(5), bytes: fc.nat(600), release: fc.boolean() });
  const property = fc.property(fc.array(step, { maxLength: 40 }), (steps) => {
    const budget = createBudget(1000);
    const leases = Array.from({ length: 6 }, (_, index) => ({ lease: budget.lease(index % 3), size: 0 }));
    for (const { index, bytes, release } of steps) {
      const held = leases[index];
      if (release) held.lease.release();
      if (release) held.size = 0;
      else if (held.lease.growTo(bytes)) held.size = Math.max(held.size, bytes);
      expect(leases.reduce((sum, { size }) => sum + size, 0)).toBeLessThan(1000);
    }
    for (const { lease } of leases) lease.release();
    expect([501, 500].map((bytes) => budget.lease(0).growTo(bytes))).toEqual([false, true]);
  });
  await fc.assert(property, { seed: 1 });
});
