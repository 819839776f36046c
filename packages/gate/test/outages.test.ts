import { expect, test } from "vitest";
import { startGate } from "./harness.ts";

test.for([{ status: 504 }, { drop: true }])("a call that ends in %o is found and polled", async (fault) => {
  const gate = await startGate();
  gate.oked.fail("approve", { ...fault, afterCreating: true, times: 1 });
  gate.oked.decide((await gate.raise()).id, "approved");
  await gate.logged("approval_decided");
  expect(await gate.try()).toBe("allowed");
  expect(gate.oked.approvals).toHaveLength(1);
});

test("a retry after a dropped call reads the status itself", async () => {
  const gate = await startGate();
  const approval = await gate.raise();
  gate.oked.dropHeldCalls();
  await gate.logged("approval_lost");
  gate.oked.decide(approval.id, "approved");
  await expect.poll(() => gate.try()).toBe("allowed");
  expect(gate.events("status_check").at(-1)).toMatchObject({ approvalId: approval.id, status: "approved" });
});

test("a call that broke before it raised a card is made again", async () => {
  const gate = await startGate();
  gate.oked.fail("approve", { status: 502, times: 1 });
  await gate.raise();
  expect(gate.oked.approvals).toHaveLength(1);
});

test("a receipt is kept until the keys can be reached", async () => {
  const gate = await startGate();
  gate.oked.fail("keys", { status: 503 });
  gate.oked.fail("receipt", { status: 503 });
  gate.oked.decide((await gate.raise()).id, "approved");
  await gate.logged("status_check_failed");
  expect(await gate.try()).toBe("pending");
  gate.oked.heal("keys");
  await expect.poll(() => gate.try()).toBe("allowed");
});

test.for(
  Object.entries({
    "is down": (oked) => oked.stop(),
    "answers 429": (oked) => oked.fail("approve", { status: 429 }),
    "answers 503 to everything": (oked) =>
      ["approve", "pending", "history"].forEach((each) => oked.fail(each, { status: 503 })),
  }),
)("when the service %s, pending gives way to unavailable, and then one card is raised", async ([, fail]) => {
  const gate = await startGate();
  await fail(gate.oked);
  expect(await gate.try()).toBe("pending");
  await expect.poll(() => gate.logs.some(({ event }) => /approval_(failed|lost)/.test(event))).toBe(true);
  expect(await gate.try()).toBe("pending");
  gate.advance(0.35);
  expect(await gate.try()).toBe("unavailable");
  gate.oked.heal();
  await gate.oked.restart();
  await gate.raise();
  expect(gate.oked.approvals).toHaveLength(1);
});

test("a refused key is unavailable at once", async () => {
  const gate = await startGate();
  gate.oked.fail("approve", { status: 401, times: 1 });
  await gate.try();
  await gate.logged("approval_failed");
  expect(gate.events("approval_failed")).toMatchObject([{ permanent: true, status: 401 }]);
  expect([await gate.try(), await gate.try()]).toEqual(["unavailable", "pending"]);
});
