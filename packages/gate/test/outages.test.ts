import { setTimeout } from "node:timers/promises";
import { createMemoryStore } from "@oked-openshell/retry-state";
import { expect, test } from "vitest";
import { openIssue, startGate } from "./harness.ts";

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

test.for([
  ["was accepted", 2, {}],
  ["broke", 20, { status: 504, afterCreating: true, times: 1 }],
])("a card whose call %s is not raised again while a list of %i hides it", async ([, cap, fault]) => {
  const gate = await startGate({ service: { pendingListCap: cap }, settings: { maxOpenPerSandbox: 99 } });
  gate.oked.fail("pending", { status: 503 });
  gate.oked.fail("approve", fault);
  await gate.try();
  const { id } = await gate.oked.nextApproval();
  for (let n = 0; n < cap; n++) await gate.try(openIssue(`Newer ${n}`));
  await gate.logged("approval_created", "status" in fault ? cap : cap + 1);
  gate.oked.heal();
  gate.oked.dropHeldCalls();
  // Well past the time after which an absent card is asked for again.
  await setTimeout(3500);
  expect(gate.oked.approvals).toHaveLength(cap + 1);
  gate.oked.decide(id, "approved");
  await expect.poll(() => gate.try()).toBe("allowed");
});

test("a slow call of the last process is not made again when the clock jumps", async () => {
  const gate = await startGate();
  gate.oked.fail("approve", { delayMs: 1500, times: 1 });
  await gate.try();
  await expect.poll(() => gate.oked.calls.approve).toBe(1);
  gate.advance(1);
  await gate.restart();
  await expect.poll(async () => (await gate.try(), gate.oked.approvals.length)).toBeGreaterThan(0);
  expect(gate.oked.calls.approve).toBe(1);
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

test("a yes that never comes down the held call is found while it is still good", async () => {
  const gate = await startGate({
    settings: { grantValidMs: 5000 },
    wrapClient: (client) => ({
      ...client,
      ask: (request, options) =>
        client.ask(request, options).then(() => setTimeout(60_000, undefined, { signal: options.signal })),
    }),
  });
  await gate.decide("approved");
  expect(await gate.try()).toBe("allowed");
});

test("a retry that comes while the yes is being checked waits for the result", async () => {
  const gate = await startGate();
  gate.oked.fail("keys", { delayMs: 300 });
  gate.oked.decide((await gate.raise()).id, "approved");
  await expect.poll(() => gate.oked.calls.keys, { interval: 5 }).toBe(1);
  expect(await gate.try()).toBe("allowed");
  expect(gate.oked.calls.receipt).toBe(0);
});

test("a disk that fills before the card is raised is told as unavailable, not as pending", async () => {
  const memory = createMemoryStore();
  let isFull = true;
  const compareAndSet = (current, ...rest) =>
    isFull && current ? Promise.reject(new Error("disk full")) : memory.compareAndSet(current, ...rest);
  const gate = await startGate({ store: { ...memory, compareAndSet } });
  await gate.try();
  await gate.logged("approval_error");
  expect(await gate.try()).toBe("unavailable");
  isFull = false;
  await gate.oked.nextApproval();
  expect(await gate.try()).toBe("pending");
});

test("a request that was told unavailable raises no card when the store answers late", async () => {
  const memory = createMemoryStore();
  const thaw = Promise.withResolvers<void>();
  const get = (key) => thaw.promise.then(() => memory.get(key));
  const gate = await startGate({ settings: { statusCheckTimeoutMs: 1 }, store: { ...memory, get } });
  expect(await gate.try()).toBe("unavailable");
  thaw.resolve();
  await gate.raise(openIssue("Next"));
  expect((await memory.count()).entries).toBe(1);
});
