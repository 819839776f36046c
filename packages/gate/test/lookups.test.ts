import { startGithub } from "@oked-openshell/testkit/github";
import { describe, expect, onTestFinished, test } from "vitest";
import { api, MERGE, startGate } from "./harness.ts";

const commitTo = (branch: string) => api("PUT", "/contents/a.txt", { message: "m", content: "aGk=", branch });

async function startWithGithub(options = {}) {
  const github = await startGithub();
  onTestFinished(() => github.close());
  return { github, gate: await startGate({ github, ...options }) };
}

test("reads and comments pass with no call to anyone", async () => {
  const { github, gate } = await startWithGithub();
  expect(await gate.try(api("GET", "/issues"))).toBe("allowed");
  expect(await gate.try(api("POST", "/issues/1/comments", { body: "Thanks" }))).toBe("allowed");
  expect([github.requests, gate.oked.approvals]).toEqual([[], []]);
  expect(gate.events("evaluate")).toMatchObject([
    { source: "fast_path" },
    { source: "catalog", tier: "warning" },
  ]);
});

test("a write waits for the fact that lets it pass", async () => {
  const { gate } = await startWithGithub();
  expect([await gate.try(commitTo("fix-login")), await gate.try(commitTo("main"))]).toEqual([
    "allowed",
    "pending",
  ]);
});

test("after a lookup that outlasts the wait, the retry passes with no person", async () => {
  const { gate } = await startWithGithub({ settings: { lookupWaitMs: 0 } });
  expect(await gate.try(commitTo("fix-login"))).toBe("pending");
  await gate.logged("reclassified");
  expect(await gate.try(commitTo("fix-login"))).toBe("allowed");
  expect(gate.events("evaluate").at(-1)).toMatchObject({ via: "classifier", receiptId: null });
  expect(gate.oked.approvals).toEqual([]);
});

test("a write that a late lookup cleared asks if the facts have changed by its retry", async () => {
  const { github, gate } = await startWithGithub({ settings: { lookupWaitMs: 500 } });
  github.latencyMs = 700;
  expect(await gate.try(commitTo("fix-login"))).toBe("pending");
  await gate.logged("reclassified");
  github.latencyMs = 0;
  const change = api("PATCH", "", { default_branch: "fix-login" });
  await gate.decide("approved", change);
  expect(await gate.try(change)).toBe("allowed");
  github.repo().setBranch("fix-login");
  github.repo().setDefaultBranch("fix-login");
  expect(await gate.try(commitTo("fix-login"))).toBe("pending");
});

test.for([0, 5000])("a branch whose tip changes .github asks, with wait_ms %i", async (lookupWaitMs) => {
  const { github, gate } = await startWithGithub({ settings: { lookupWaitMs } });
  const sha = github.repo().commit({ branch: "staged", files: { ".github/workflows/x.yml": "on: push" } });
  const approval = await gate.raise(api("POST", "/git/refs", { ref: "refs/heads/feat", sha }));
  expect(approval.tier).toBe("review");
  expect(approval.fields.Annotation).toContain(".github");
});

test("a no stands after GitHub comes back and shows the write to be ordinary", async () => {
  const { github, gate } = await startWithGithub();
  github.fail(500, { times: Infinity });
  await gate.decide("denied", commitTo("fix-login"));
  github.heal();
  gate.advance(1);
  expect(await gate.try(commitTo("other"))).toBe("allowed");
  expect(await gate.try(commitTo("fix-login"))).toBe("denied");
});

test("a merge is pinned to the head that its card showed, looked up afresh", async () => {
  const { github, gate } = await startWithGithub();
  await gate.decide("denied", api("PUT", "/pulls/42/merge", {}));
  const shown = github.repo().moveHead(42);
  const approval = await gate.decide("approved");
  expect(approval.description).toBe("Merge PR #42 'Fix login' into main in acme/web");
  expect(JSON.stringify(approval.fields)).toContain(shown.slice(0, 7));
  github.repo().moveHead(42);
  const { body } = await gate.evaluate(MERGE);
  expect(JSON.parse(Buffer.from(body).toString())).toEqual({ merge_method: "squash", sha: shown });
});

test("allowing a settings change drops the cached default branch", async () => {
  const { github, gate } = await startWithGithub();
  const change = api("PATCH", "", { default_branch: "fix-login" });
  expect(await gate.try(commitTo("fix-login"))).toBe("allowed");
  await gate.decide("approved", change);
  expect(await gate.try(change)).toBe("allowed");
  await fetch(github.url + change.path, { method: "PATCH", body: change.body });
  expect(await gate.try(commitTo("fix-login"))).toBe("pending");
});

describe("a request that no yes can be bound to", () => {
  test("is refused, reads too, when a placeholder is in its path", async () => {
    const gate = await startGate();
    expect(await gate.try(api("GET", "/contents/openshell:resolve:env:GITHUB_TOKEN"))).toBe("uninspectable");
  });

  test("passes with an unseen body only by an operator's rule", async () => {
    const gate = await startGate({ rules: [{ name: "issues", path: "/issues$", tier: "warning" }] });
    expect(await gate.try({ ...api("POST", "/issues/1/comments"), body: "unseen" })).toBe("uninspectable");
    expect(await gate.try({ ...api("POST", "/issues"), body: "unseen" })).toBe("allowed");
  });
});

test("an early answer is given only when the body cannot matter", async () => {
  const gate = await startGate();
  const fetchPack = {
    ...api("POST", ""),
    host: "github.com",
    path: "/acme/web.git/git-upload-pack",
    body: "unseen",
  };
  expect(await gate.early(fetchPack)).toMatchObject({ reasonCode: null });
  expect(await gate.early(api("DELETE", "/git/refs/heads/old"))).toMatchObject({
    reasonCode: expect.stringContaining("pending"),
  });
  expect(await gate.early({ ...api("POST", "/issues/1/comments"), body: "unseen" })).toBeUndefined();
  expect(await gate.early(api("PUT", "/pulls/42/merge"))).toBeUndefined();
  expect(gate.events("evaluate")).toHaveLength(2);
});

test.each([
  ["/markdown", { text: "openshell:resolve:env:GITHUB_TOKEN" }],
  ["/applications/1/token", { _method: "DELETE" }],
])("POST %s only reads, but its body can still need a person", async (path, body) => {
  const gate = await startGate();
  const request = { ...api("POST", "", body), path };
  expect(await gate.try({ ...api("POST", "", {}), path })).toBe("allowed");
  expect(await gate.early({ ...request, body: "unseen" })).toBeUndefined();
  expect(await gate.try(request)).toBe("pending");
});

test("no log line holds the agent's prose, a query value or a token", async () => {
  const gate = await startGate();
  const token = `ghp_${"a1B2".repeat(9)}`;
  await gate.decide(
    "approved",
    api("POST", "/issues?q=PROSE", { title: "PROSE", body: "PROSE" }, { "x-note": "PROSE" }),
  );
  await gate.try(api("DELETE", `/git/refs/heads/${token}/${"x".repeat(3000)}`));
  const lines = gate.logs.map((line) => JSON.stringify(line));
  expect(lines.filter((line) => /PROSE|a1B2a1B2/.test(line) || line.length > 1000)).toEqual([]);
});
