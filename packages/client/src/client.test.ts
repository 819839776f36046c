import { randomUUID } from "node:crypto";
import { inspect } from "node:util";
import { startOked } from "@oked-openshell/testkit/oked";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { createOkedClient, ServiceError } from "./index.ts";

const HOLD = { holdMs: 720_000 };

function connect(apiUrl, apiKey) {
  const client = createOkedClient({ apiUrl, apiKey, client: "test/1.0.0" });
  onTestFinished(() => client.close());
  return client;
}

async function setUp(options = {}) {
  const oked = await startOked(options);
  onTestFinished(() => oked.close());
  return { oked, client: connect(oked.url, oked.apiKey) };
}

const merge = (changes = {}) => ({
  action: "github.pulls.merge",
  description: "Merge PR #42 in acme/web",
  tier: "high_stakes",
  fields: { Title: "Merge PR #42" },
  nonce: "ab".repeat(32),
  marker: randomUUID(),
  metadata: { source: "openshell" },
  ...changes,
});

const failure = (call) =>
  call.then(
    () => expect.unreachable("The call should fail"),
    (error) => error,
  );

/** Raises a card, and leaves its call held. */
async function raise(client, request = merge()) {
  await new Promise((onAccepted) => client.ask(request, { ...HOLD, onAccepted }).catch(() => {}));
  return request;
}

describe("ask", () => {
  test.each(["approved", "denied", "timed_out"])("is held through heartbeats until %s", async (decision) => {
    const { oked, client } = await setUp({ heartbeatMs: 1 });
    const request = merge();
    const onAccepted = vi.fn();
    const asking = client.ask(request, { ...HOLD, onAccepted });
    const approval = await oked.nextApproval();
    await expect.poll(() => onAccepted).toHaveBeenCalledOnce();
    expect(approval).toMatchObject({
      client: "test/1.0.0",
      nonce: request.nonce,
      fields: { Title: "Merge PR #42", RequestMarker: request.marker },
    });
    expect(await client.status(approval.id)).toBeUndefined();

    oked.decide(approval.id, decision);
    const answer = { approvalId: approval.id, decision, receipt: approval.receipt };
    expect(await asking).toEqual(answer);
    expect(await client.status(approval.id)).toEqual(answer);
  });

  test("short calls pass 200 held ones", async () => {
    const { oked, client } = await setUp();
    await Promise.all(Array.from({ length: 200 }, () => raise(client)));
    expect(await client.status(oked.approvals[0].id)).toBeUndefined();
  });

  test("an answer with no approval id has no receipt either", async () => {
    const { oked, client } = await setUp();
    oked.fail("approve", { status: 200, body: '{"approval_id":null,"decision":"approved"}' });
    expect(await client.ask(merge(), HOLD)).toEqual({
      approvalId: null,
      decision: "approved",
      receipt: null,
    });
  });

  test("a lone surrogate is sent in a form that is signed and verifies", async () => {
    const { client } = await setUp({ onApproval: () => "approved" });
    const request = merge({ description: "Cut \ud83d", fields: { Title: "\ude00" } });
    const askedAt = Date.now();
    const answer = await client.ask(request, HOLD);
    const expected = { ...request, ...answer, source: "openshell", askedAt };
    expect(await client.verify(answer.receipt, expected)).toMatchObject({ decision: "approved" });
  });

  test.each([
    [{ status: 400 }, true, false],
    [{ status: 401, body: '{"error":"Bad key ok_test_key for Merge PR"}' }, true, false],
    [{ status: 403 }, true, false],
    [{ status: 404 }, true, false],
    [{ status: 408 }, false, false],
    [{ status: 429 }, false, false],
    [{ status: 404, headers: { "x-railway-fallback": "true" } }, false, false],
    [{ status: 502, headers: { "x-railway-fallback": "true" } }, false, true],
    [{ status: 307, headers: { location: "/api/v1/approve" } }, true, true],
    [{ status: 500 }, false, true],
    [{ status: 504, afterCreating: true }, false, true],
    [{ status: 200, body: "<html>ok_test_key" }, false, true],
    [{ status: 200, body: '{"approval_id":"a","decision":"maybe"}' }, false, true],
    [{ drop: true, afterCreating: true }, false, true],
  ])("%j is permanent: %s, and may have raised a card: %s", async (fault, permanent, mayExist) => {
    const { oked, client } = await setUp();
    oked.fail("approve", fault);
    const error = await failure(client.ask(merge(), HOLD));
    expect(error).toBeInstanceOf(ServiceError);
    expect(error).toMatchObject({ permanent, mayExist });
    expect(inspect(error, { depth: null })).not.toMatch(/ok_test_key|Merge PR/);
    expect(oked.calls.approve).toBe(1);
  });

  test("an endless reply is cut off", async () => {
    const { oked, client } = await setUp();
    oked.fail("approve", { status: 200, body: `${" ".repeat(300_000)}{"decision":"approved"}` });
    await expect(client.ask(merge(), HOLD)).rejects.toThrow(/more than 262144 bytes/);
  });

  test("no card exists when the request never left", async () => {
    const { oked, client } = await setUp();
    const signal = AbortSignal.abort();
    expect(await failure(client.ask(merge(), { ...HOLD, signal }))).toMatchObject({ mayExist: false });
    const tls = connect(oked.url.replace("http", "https"), oked.apiKey);
    expect(await failure(tls.ask(merge(), HOLD))).toMatchObject({ mayExist: false });
    await oked.stop();
    expect(await failure(client.ask(merge(), HOLD))).toMatchObject({ permanent: false, mayExist: false });
    expect(oked.approvals).toEqual([]);
  });

  test("a key that cannot be a header is not quoted", async () => {
    const { oked } = await setUp();
    const error = await failure(connect(oked.url, "ok_secret\nmore").ask(merge(), HOLD));
    expect(error).toMatchObject({ name: "ServiceError", mayExist: false });
    expect(inspect(error)).not.toContain("ok_secret");
  });

  test.each(["drop", "abort", "close"])("a held call that ends by %s leaves its card", async (how) => {
    const { oked, client } = await setUp();
    const controller = new AbortController();
    const asking = failure(client.ask(merge(), { ...HOLD, signal: controller.signal }));
    await oked.nextApproval();
    if (how === "drop") oked.dropHeldCalls();
    if (how === "abort") controller.abort();
    if (how === "close") await client.close();
    expect(await asking).toMatchObject({ name: "ServiceError", permanent: false, mayExist: true });
    expect(oked.pending()).toHaveLength(1);
  });

  test("a silent call lasts for holdMs, and no longer", async () => {
    const { oked, client } = await setUp();
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
    onTestFinished(() => void vi.useRealTimers());
    oked.fail("approve", { withholdHeaders: true });

    const answered = client.ask(merge(), HOLD);
    const { id } = await oked.nextApproval();
    const abandoned = failure(client.ask(merge(), { holdMs: 400_000 }));
    await oked.nextApproval();
    await vi.advanceTimersByTimeAsync(590_000);
    oked.decide(id, "approved");
    expect(await answered).toMatchObject({ decision: "approved" });
    expect(await abandoned).toMatchObject({ mayExist: true, message: expect.stringContaining("400 s") });
  });
});

describe("status", () => {
  test("the host's own 404 is an outage, not a pending approval", async () => {
    const { oked, client } = await setUp();
    oked.fail("receipt", { status: 404, headers: { "x-railway-fallback": "true" } });
    expect(await failure(client.status("a"))).toMatchObject({ name: "ServiceError", permanent: false });
  });

  test("an id stays one path segment", async () => {
    const { oked, client } = await setUp();
    expect(await client.status("../pending?")).toBeUndefined();
    expect(oked.calls).toMatchObject({ receipt: 1, pending: 0 });
  });
});

describe("find", () => {
  test("finds an approval while it is pending and after, under its own key only", async () => {
    const { oked, client } = await setUp({ apiKeys: ["one", "two"] });
    const askedAt = Date.now();
    const { marker } = await raise(client);
    const { id } = oked.approvals[0];
    expect(await client.find(marker, askedAt)).toBe(id);
    expect(oked.calls.history).toBe(0);
    oked.decide(id, "denied");
    expect(await client.find(marker, askedAt)).toBe(id);
    expect(await client.find("other", askedAt)).toBeUndefined();
    expect(await connect(oked.url, "two").find(marker, askedAt)).toBeUndefined();
  });

  test("callers share a read of the list, but never one that began before they asked", async () => {
    const { oked, client } = await setUp();
    const { marker } = await raise(client);
    oked.fail("pending", { status: 200, body: "[]", delayMs: 300, times: 1 });
    const early = client.find("other", Date.now());
    await expect.poll(() => oked.calls.pending).toBe(1);

    const quitter = new AbortController();
    const quit = failure(client.find(marker, Date.now(), { signal: quitter.signal }));
    const late = Array.from({ length: 50 }, () => client.find(marker, Date.now()));
    quitter.abort();
    expect(new Set(await Promise.all(late))).toEqual(new Set([oked.approvals[0].id]));
    expect(await quit).toBeInstanceOf(ServiceError);
    expect(await early).toBeUndefined();
    expect(oked.calls.pending).toBe(2);
  });

  test("pages through rows that share times, from a slow clock, in pages shorter than asked for", async () => {
    const askedAt = Date.now();
    let raised = 0;
    const now = () => askedAt - 120_000 + Math.floor(raised / 3) * 10;
    const { oked, client } = await setUp({ now, historyPageCap: 7, onApproval: () => (raised++, "denied") });
    for (let count = 0; count < 30; count++) await client.ask(merge(), HOLD);
    for (const { id, fields } of oked.approvals)
      expect(await client.find(fields.RequestMarker, askedAt)).toBe(id);
  });

  test("does not say absent when a full page leads nowhere", async () => {
    const { oked, client } = await setUp();
    const createdAt = new Date().toISOString();
    const rows = Array.from({ length: 200 }, (_, id) => ({ id: `${id}`, fields: null, createdAt }));
    oked.fail("history", { status: 200, body: JSON.stringify(rows) });
    await expect(client.find("marker", Date.now())).rejects.toThrow(/could not be read to its end/);
  });

  test.each(["pending", "history"])("does not say absent when %s fails", async (endpoint) => {
    const { oked, client } = await setUp();
    for (const fault of [{ status: 503 }, { status: 200, body: "{}" }]) {
      oked.fail(endpoint, fault);
      await expect(client.find("marker", Date.now())).rejects.toThrow(ServiceError);
    }
  });
});

test("checkKey tells a good key from a bad one, and raises no card", async () => {
  const { oked, client } = await setUp();
  await client.checkKey();
  expect(await failure(connect(`${oked.url}/`, "bad").checkKey())).toMatchObject({
    status: 401,
    permanent: true,
  });
  expect(oked.approvals).toEqual([]);
});
