import { createMemoryStore } from "@oked-openshell/retry-state";
import { describe, expect, test } from "vitest";
import { api, MERGE, MINUTE, openIssue, startGate } from "./harness.ts";

const times = (count: number, run) => Promise.all(Array.from({ length: count }, (_, i) => run(i)));

describe("one yes allows one request", () => {
  test("of 20 retries at once, and the rest share one new card", async () => {
    const gate = await startGate();
    const approval = await gate.decide("approved");
    expect((await times(20, () => gate.try())).toSorted()).toEqual(["allowed", ...Array(19).fill("pending")]);
    await gate.oked.nextApproval();
    expect(gate.oked.approvals).toHaveLength(2);
    expect(gate.events("evaluate").filter(({ decision }) => decision === "allow")).toMatchObject([
      {
        via: "human",
        approvalId: approval.id,
        receiptId: approval.receipt.body.receipt_id,
        requestHash: approval.nonce,
      },
    ]);
  });

  test("and only that request, from that sandbox", async () => {
    const gate = await startGate();
    const request = (headers = {}, title = "a") => api("POST", "/issues", { title }, headers);
    await gate.decide("approved", request({ "user-agent": "one" }));
    expect(await gate.try(request({}, "a "))).toBe("pending");
    expect(await gate.try(request({ "x-extra": "1" }))).toBe("pending");
    expect(await gate.try({ ...request(), port: 8443 })).toBe("pending");
    expect(await gate.try(request(), { id: "sb-2" })).toBe("pending");
    expect(await gate.try(request(), { id: "" })).toBe("uninspectable");
    expect(await gate.try(request({ "user-agent": "two" }))).toBe("allowed");
  });

  test("and is kept when the caller has gone", async () => {
    const gate = await startGate();
    await gate.decide("approved");
    expect(await gate.try(MERGE, { isAbandoned: () => true })).toBe("unavailable");
    expect(await gate.try()).toBe("allowed");
  });

  test("and is kept when the disk is full, while ordinary work passes", async () => {
    const memory = createMemoryStore();
    let isFull = false;
    const compareAndSet = (...args) =>
      isFull ? Promise.reject(new Error("disk full")) : memory.compareAndSet(...args);
    const gate = await startGate({ store: { ...memory, compareAndSet } });
    await gate.decide("approved");
    isFull = true;
    expect([await gate.try(), await gate.try(api("POST", "/issues/1/comments", { body: "hi" }))]).toEqual([
      "unavailable",
      "allowed",
    ]);
    isFull = false;
    expect([await gate.try(), await gate.try()]).toEqual(["allowed", "pending"]);
  });
});

test("a store that hangs gives the unavailable code, and spends nothing when it wakes", async () => {
  const memory = createMemoryStore();
  let awake = Promise.resolve();
  const store = { ...memory, get: (key) => awake.then(() => memory.get(key)) };
  const gate = await startGate({ store, settings: { statusCheckTimeoutMs: 1 } });
  await gate.decide("approved");
  const hang = Promise.withResolvers();
  awake = hang.promise;
  expect(await gate.try()).toBe("unavailable");
  hang.resolve();
  expect(await gate.try()).toBe("allowed");
});

test("retries while pending raise one card and read no status", async () => {
  const gate = await startGate();
  await Promise.all([gate.raise(), gate.try()]);
  expect(await times(5, () => gate.try())).toEqual(Array(5).fill("pending"));
  expect(gate.oked.calls).toMatchObject({ approve: 1, receipt: 0 });
});

test("an approval carries the preview's metadata, with secrets masked", async () => {
  const gate = await startGate();
  const { metadata, nonce } = await gate.raise(api("POST", "/issues", { title: "Bug", password: "hunter2" }));
  expect(metadata).toEqual({
    source: "openshell",
    origin: "openshell",
    operation: "github.issues.create",
    kind: "write",
    resource: "acme/web",
    summary: expect.stringContaining("Bug"),
    fields: { title: "Bug", password: expect.not.stringContaining("hunter2") },
    requestHash: nonce,
    sandboxId: "sb-1",
    sandbox: "demo",
    scope: "once",
    tier: "review",
    approverGroup: "team",
    classification: "catalog",
    rules: [],
  });
});

test("a no is repeated, and the same write with one more space shows it", async () => {
  const gate = await startGate();
  const first = await gate.decide("denied", openIssue("Bug"));
  gate.advance(29);
  expect(await gate.try(openIssue("Bug"))).toBe("denied");
  expect(JSON.stringify(first.fields)).not.toMatch(/refused/i);
  expect((await gate.raise(openIssue("Bug "))).fields.Annotation).toMatch(/refused/i);
});

test("a flood gets its cap of cards and then the too-many code, and spares other sandboxes", async () => {
  const gate = await startGate();
  const replies = await times(10_000, (i) => gate.try(openIssue(`Bug ${i}`)));
  expect(replies.filter((reply) => reply === "tooMany")).toHaveLength(9990);
  expect(await gate.try(MERGE, { id: "sb-2" })).toBe("pending");
  await expect.poll(() => gate.oked.approvals.length).toBe(11);
  expect(await gate.store.count()).toEqual({ entries: 11, open: 11 });
});

describe("time", () => {
  test("a yes at 0:30 while we were down has expired at 9:30", async () => {
    const gate = await startGate();
    const approval = await gate.raise();
    await gate.stop();
    gate.advance(0.5);
    gate.oked.decide(approval.id, "approved");
    gate.advance(9);
    await gate.restart();
    expect((await gate.raise()).id).not.toBe(approval.id);
  });

  test("a yes at 9:40 while we were down is good at 10:05", async () => {
    const gate = await startGate();
    const approval = await gate.raise();
    await gate.stop();
    gate.advance(9.67);
    gate.oked.decide(approval.id, "approved");
    gate.advance(0.42);
    await gate.restart();
    expect(await gate.try()).toBe("allowed");
  });

  test("a timeout is final, and a minute later the request asks afresh", async () => {
    const gate = await startGate();
    const approval = await gate.raise();
    gate.advance(10.1);
    expect(await gate.try()).toBe("timedOut");
    gate.oked.decide(approval.id, "approved");
    expect(await gate.try()).toBe("timedOut");
    gate.advance(1);
    expect((await gate.raise()).id).not.toBe(approval.id);
  });

  test("the window closes with no retry to close it, and the call outlasts it", async () => {
    let answer;
    const gate = await startGate({
      settings: { pendingWindowMs: 200 },
      wrapClient: (client) => ({ ...client, ask: (...args) => (answer = client.ask(...args)) }),
    });
    await gate.try();
    await gate.logged("approval_decided");
    expect(gate.events("approval_decided")).toMatchObject([{ decision: "timed_out" }]);
    gate.oked.decide((await gate.oked.nextApproval()).id, "approved");
    expect(await answer).toMatchObject({ decision: "approved" });
    expect(await gate.try()).toBe("timedOut");
  });
});

describe("a yes does not count when its receipt is", () => {
  test.for(
    Object.entries({
      "signed by another key": { signer: "impostor" },
      "signed by an unknown key": { signer: "stranger" },
      "for another approval": { rewrite: (body) => (body.request_id = crypto.randomUUID()) },
      "for another subject": { rewrite: (body) => (body.subject_digest = `sha256:${"0".repeat(64)}`) },
      "decided by a rule": { decider: "rule" },
      "decided by the system": { decider: "system" },
      "a week old": { decidedAt: Date.now() - 7 * 24 * 60 * MINUTE },
      missing: { unsigned: true },
    }),
  )("%s", async ([, how]) => {
    const gate = await startGate();
    await gate.decide("approved", MERGE, how);
    expect([await gate.try(), await gate.try()]).toEqual(["unavailable", "pending"]);
  });

  test("the one that was spent a moment ago", async () => {
    const gate = await startGate();
    const replay = await gate.decide("approved");
    expect(await gate.try()).toBe("allowed");
    gate.oked.onApproval = ({ id }) => void gate.oked.decide(id, "approved", { replay });
    await gate.try();
    await gate.logged("approval_failed");
    expect(await gate.try()).toBe("unavailable");
  });
});

test.for([
  [{ acceptRuleApprovals: true }, { decider: "rule" }, "allowed"],
  [{ requireReceipt: false }, { unsigned: true }, "allowed"],
  [{ requireReceipt: false }, { signer: "impostor" }, "unavailable"],
])("with %o, a yes that is %o is %s", async ([settings, how, reply]) => {
  const gate = await startGate({ settings });
  await gate.decide("approved", MERGE, how);
  expect(await gate.try()).toBe(reply);
});
