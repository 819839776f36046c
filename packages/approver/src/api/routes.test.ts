import { get } from "node:http";
import { text } from "node:stream/consumers";
import { chainHeadSchema, digest, receiptSchema, subjectOf } from "@oked-openshell/client";
import { afterEach, expect, test, vi } from "vitest";
import { inMs, setUp } from "../../test/harness.ts";
import { LIMITS } from "../index.ts";

afterEach(() => {
  vi.useRealTimers();
  vi.restoreAllMocks();
});

const post = (body) => ({ method: "POST", body: typeof body === "string" ? body : JSON.stringify(body) });

test.each(["approved", "denied"])(
  "a person's %s ends the held call with a receipt that verifies",
  async (decision) => {
    const { ask, owner, clientOf } = await setUp();
    const { id, answer, verify, marker, askedAt } = await ask();
    expect(await clientOf().status(id)).toBeUndefined();

    expect(await (await owner()).decide(id, decision)).toMatchObject({ status: 200 });
    expect(await verify(await answer)).toMatchObject({ decision });
    expect((await answer).receipt.body).toMatchObject({
      seq: 1,
      prev_receipt_digest: null,
      summary: "Open PR 'Fix login'",
      decider: { kind: "human", display_name: "owner", channel: "dashboard" },
      requester: { api_key_id: "embedded", client: "test/1.0.0" },
    });
    expect(await clientOf().status(id)).toEqual(await answer);
    expect(await clientOf().find(marker, askedAt)).toBe(id);
  },
);

test("a held call gets its headers at once, then a space every 25 s, then OKed's word for a timeout", async () => {
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval", "Date"] });
  const { api } = await setUp();
  const response = await api("approve", post({ action: "deploy" }));
  vi.advanceTimersByTime(600_000);
  const body = await response.text();
  expect(/^ */.exec(body)[0]).toHaveLength(25);
  expect(JSON.parse(body)).toMatchObject({ decision: "timeout", status: "timeout" });
  expect(receiptSchema.parse(JSON.parse(body).receipt).body).toMatchObject({
    decision: "timed_out",
    decider: { kind: "system", reason: "timeout", channel: null },
  });
});

test("a deadline is the question's own, up to 30 minutes", async () => {
  const { ask, owner } = await setUp();
  const short = await ask({ fields: { Deadline: inMs(50) } });
  expect(await short.verify(await short.answer)).toMatchObject({ decision: "timed_out" });
  await ask({ fields: { Deadline: inMs(86_400_000) } });
  const [{ createdAt, deadline }] = await (await owner()).pending();
  expect(Math.round((deadline - createdAt) / 60_000)).toBe(30);
});

test("a key sees only its own group's approvals, receipts and chain", async () => {
  const { ask, owner, clientOf, api, approver } = await setUp();
  const [ours, theirs] = [await ask(), await ask({ group: "infra" })];
  expect(await (await api("pending")).json()).toMatchObject([{ id: ours.id, tier: "review" }]);

  const person = await owner();
  for (const { id } of [theirs, ours]) await person.decide(id, "approved");
  expect(await clientOf().status(theirs.id)).toBeUndefined();
  expect(await (await api("history")).json()).toMatchObject([{ id: ours.id, decidedVia: "dashboard" }]);
  expect(await (await api(`history?since=${inMs(1000)}`)).json()).toEqual([]);

  const { body } = (await ours.answer).receipt;
  const headOf = async (group) =>
    chainHeadSchema.parse(await (await api("receipts/head", { key: approver.apiKeyFor(group) })).json()).body;
  expect(await headOf("core")).toMatchObject({ chain_id: body.chain_id, seq: 1, digest: digest(body) });
  expect(await headOf("idle")).toMatchObject({ seq: 0, digest: null });
});

test("the pending list is whole and newest first, however long", async () => {
  const { api } = await setUp();
  const actions = Array.from({ length: 230 }, (_, index) => `a${index}`);
  for (const action of actions) await (await api("approve", post({ action }))).body.cancel();
  expect((await (await api("pending")).json()).map(({ action }) => action)).toEqual(actions.toReversed());
});

test("a group at its cap gets 429 until one is decided, and other groups are not held up", async () => {
  vi.spyOn(LIMITS, "pending", "get").mockReturnValue(2);
  const { ask, owner } = await setUp();
  const [first] = [await ask(), await ask()];
  await expect(ask()).rejects.toMatchObject({ status: 429 });
  await ask({ group: "infra" });
  await (await owner()).decide(first.id, "denied");
  expect((await ask()).id).toBeDefined();
});

test("an issued key works until it is revoked", async () => {
  const { api, admin, logs } = await setUp();
  const { id, secret: key } = admin.apiKeys.issue("core");
  expect(await (await api("rules", { key })).json()).toEqual([]);
  expect((await api("heartbeat", { key, method: "POST" })).status).toBe(200);
  admin.apiKeys.revoke(id);
  expect((await api("pending", { key })).status).toBe(401);
  expect(logs).toMatchObject([{ event: "approver_refused", reason: "bad_key", address: "127.0.0.1" }]);
});

test("a tool's input is signed and shown, and no tier passes unasked", async () => {
  const { api, owner } = await setUp();
  const toolInput = { command: "rm -rf build" };
  const held = await api(
    "approve",
    post({ action: "Bash", tier: "safe", metadata: { tool_input: toolInput } }),
  );
  const person = await owner();
  const { id } = await person.nextCard();
  expect((await person.call(`approvals/${id}`)).body.request).toContain("rm -rf build");
  await person.decide(id, "approved");
  const { body } = (await held.json()).receipt;
  const parts = { operatorId: body.operator_id, approvalId: id, source: "sdk", action: "Bash", toolInput };
  expect(body.subject_digest).toBe(digest(subjectOf(parts)));
});

const deep = `${"[".repeat(200_000)}${"]".repeat(200_000)}`;

test.each([
  ["broken JSON", "{", 400, "not JSON"],
  ["a list", [], 400, "The body"],
  ["a blank action", { action: " " }, 400, "action"],
  ["an unknown tier", { action: "a", tier: "urgent" }, 400, "tier"],
  ["a field that is not text", { action: "a", fields: { Title: {} } }, 400, "fields.Title"],
  ["a deadline that is no time", { action: "a", fields: { Deadline: "soon" } }, 400, "fields.Deadline"],
  ["a bottomless input", `{"action":"a","metadata":{"tool_input":${deep}}}`, 400, "tool_input"],
  ["a huge card", { action: "a", fields: { Body: "x".repeat(40_000) } }, 413, "fields"],
  ["a huge body", { action: "a", metadata: { request: "x".repeat(1_100_000) } }, 413, "larger"],
])("%s is refused with its cause, and raises no card", async (_, body, status, cause) => {
  const { api } = await setUp();
  const response = await api("approve", post(body));
  expect([response.status, (await response.json()).error]).toEqual([status, expect.stringContaining(cause)]);
  expect(await (await api("pending")).json()).toEqual([]);
});

test("health and the keys need no key, and answer to any name, such as a container's", async () => {
  const { approver } = await setUp();
  const read = (path) =>
    new Promise((resolve) => get(approver.url + path, { headers: { host: "approver:50053" } }, resolve)).then(
      text,
    );
  expect(await read("/health")).toBe('{"status":"ok"}');
  expect(Object.keys(JSON.parse(await read("/.well-known/oked-receipt-keys.json")).keys[0])).toEqual([
    "kid",
    "alg",
    "public_key",
    "not_before",
    "not_after",
  ]);
});
