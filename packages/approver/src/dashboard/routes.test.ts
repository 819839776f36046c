import { once } from "node:events";
import { request } from "node:http";
import { connect } from "node:net";
import { auditReceipts } from "@oked-openshell/client";
import { signIn } from "@oked-openshell/testkit/browser";
import { afterEach, expect, test, vi } from "vitest";
import { inMs, setUp } from "../../test/harness.ts";
import { LIMITS } from "../index.ts";

afterEach(() => {
  vi.useRealTimers();
  vi.restoreAllMocks();
});

/** Unlike fetch, this can set Host. */
async function send(approver, path, headers, body) {
  const call = request(`${approver.url}/dashboard/${path}`, { method: body ? "POST" : "GET", headers });
  const [response] = await once(call.end(body && JSON.stringify(body)), "response");
  return response.resume();
}

const tokenOf = (link) => ({ token: link.split("#sign-in=")[1] });

function skip(ms) {
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + ms });
}

test("without both halves of a session nothing can be seen or decided, even with an API key", async () => {
  const { approver, ask, owner, logs } = await setUp();
  const { id } = await ask();
  const person = await owner();
  const { origin, cookie, "x-page-key": pageKey } = person.headers;
  const calls = [
    ["me"],
    ["queue", {}],
    ["history"],
    ["export"],
    [`approvals/${id}`],
    [`approvals/${id}`, { decision: "approved" }],
  ];
  for (const held of [
    {},
    { cookie },
    { "x-page-key": pageKey },
    { authorization: `Bearer ${approver.apiKeyFor("core")}` },
  ]) {
    for (const [path, body] of calls) {
      expect((await send(approver, path, { origin, ...held }, body)).statusCode).toBe(401);
    }
  }
  expect(await person.pending()).toHaveLength(1);
  expect(logs.filter(({ reason }) => reason === "signed_out")).toHaveLength(24);
});

test("a link outlives a preview, works once, and expires", async () => {
  const { approver, admin } = await setUp();
  const [link, spare] = [approver.signInLink(), approver.signInLink()];
  expect((await fetch(link)).status).toBe(200);
  const tries = await Promise.allSettled([signIn(link), signIn(link), signIn(link)]);
  expect(tries.filter(({ status }) => status === "fulfilled")).toHaveLength(1);
  await expect(signIn(`${approver.url}/#sign-in=${admin.linkCode()}`)).rejects.toThrow("bad_link");
  skip(LIMITS.signInLinkMs);
  await expect(signIn(spare)).rejects.toThrow("bad_link");
});

test("a session ends when its person signs out, or after a week", async () => {
  const { owner } = await setUp();
  const [leaving, staying] = [await owner(), await owner()];
  await leaving.call("sign-out", {});
  expect([(await leaving.call("me")).status, (await staying.call("me")).status]).toEqual([401, 200]);
  skip(LIMITS.sessionMs);
  expect((await staying.call("me")).status).toBe(401);
});

test("the cookie is HttpOnly and same-site, and Secure behind https", async () => {
  const { approver } = await setUp({ publicUrl: "https://approve.example/team/" });
  expect(approver.signInLink()).toMatch(/^https:\/\/approve\.example\/team\/#sign-in=/);
  const cookieFrom = async (origin) =>
    (await send(approver, "sign-in", { origin }, tokenOf(approver.signInLink()))).headers["set-cookie"][0];
  expect(await cookieFrom("https://approve.example")).toMatch(
    /Max-Age=604800.*HttpOnly; Secure; SameSite=Strict/,
  );
  expect(await cookieFrom(approver.url)).toMatch(/HttpOnly; SameSite=Strict/);
});

test.each([
  ["a name that was rebound to us", "evil.example:1", "http://evil.example:1", 403],
  ["a name that starts like ours", "localhost.evil.example", "http://localhost.evil.example", 403],
  ["another site's page", "localhost:1", "https://evil.example", 403],
  ["another port's page", "localhost:1", "http://localhost:3000", 403],
  ["a sandboxed frame", "localhost:1", "null", 403],
  ["no origin", "localhost:1", undefined, 403],
  ["our name over plain HTTP", "approve.example", "http://approve.example", 403],
  ["the proxy", "approve.example", "https://approve.example", 200],
  ["a tunnel", "localhost:9000", "http://localhost:9000", 200],
  ["an address", "[::1]:1", "http://[::1]:1", 200],
])("a signed-in decision by way of %s", async (_, host, origin, status) => {
  const { approver, ask } = await setUp({ publicUrl: "https://approve.example" });
  const person = await signIn(approver.signInLink().replace("https://approve.example", approver.url));
  const { origin: _own, ...session } = person.headers;
  const headers = { ...session, host, ...(origin && { origin }) };
  const { id } = await ask();
  expect((await send(approver, `approvals/${id}`, headers, { decision: "approved" })).statusCode).toBe(
    status,
  );
  expect(await person.pending()).toHaveLength(status === 200 ? 0 : 1);
});

test("a person sees and decides only their groups' cards, in history and export too", async () => {
  const { approver, ask, person, logs } = await setUp();
  const [dana, sam] = [await person("Dana", ["core"]), await person("Sam", ["infra"])];
  const [ours, theirs] = [await ask(), await ask({ group: "infra" })];
  expect(await dana.pending()).toMatchObject([{ id: ours.id }]);
  expect((await dana.call(`approvals/${theirs.id}`)).status).toBe(404);
  expect((await dana.decide(theirs.id, "approved")).status).toBe(404);
  expect(logs.at(-1)).toMatchObject({ event: "approver_refused", person: "Dana", approvalId: theirs.id });

  await Promise.all([dana.decide(ours.id, "approved"), sam.decide(theirs.id, "denied")]);
  expect((await dana.call("queue", { shown: [ours.id, theirs.id] })).body.settled).toMatchObject([
    { id: ours.id },
  ]);
  expect((await dana.call("history")).body.rows).toMatchObject([{ id: ours.id }]);
  expect((await dana.call("history?group=infra")).body.rows).toEqual([]);
  expect((await dana.call("me")).body).toMatchObject({ name: "Dana", groups: ["core"] });

  const zip = await fetch(`${approver.url}/dashboard/export`, { headers: dana.headers });
  const { keys } = await (await fetch(`${approver.url}/.well-known/oked-receipt-keys.json`)).json();
  const audit = await auditReceipts(Buffer.from(await zip.arrayBuffer()), { keys });
  expect(audit).toMatchObject({ verdict: "verified", chains: [{ first: 1, last: 1 }] });
  expect(JSON.stringify(audit)).toContain((await ours.answer).receipt.body.chain_id);
});

test("someone with no groups sees nothing", async () => {
  const { ask, person, owner } = await setUp();
  const [everything, nothing] = [await owner(), await person("Nobody", [])];
  await everything.decide((await ask()).id, "approved");
  await ask();
  expect([await nothing.pending(), (await nothing.call("history")).body.rows]).toEqual([[], []]);
});

test("removing a person ends a call that is waiting, and their name does not bring them back", async () => {
  const { admin, person } = await setUp();
  const dana = await person("Dana", null);
  const [waiting, unused] = [dana.call("queue", { total: 0 }), admin.signInLink("Dana")];
  await dana.call("me");
  admin.removePerson("Dana");
  admin.addPerson("Dana", null);
  expect((await waiting).status).toBe(401);
  await expect(signIn(unused)).rejects.toThrow("bad_link");
});

test("once people are named, start-up has no link to give", async () => {
  const { approver, admin } = await setUp();
  admin.addPerson("Dana", ["core"]);
  expect(approver.signInLink()).toBe(`${approver.url}/`);
  expect(admin.people()).toMatchObject([{ name: "Dana" }]);
});

test("a high-stakes yes needs its second step, and a no does not", async () => {
  const { ask, owner } = await setUp();
  const [{ id }, person] = [await ask({ tier: "high_stakes" }), await owner()];
  const choose = async (decision) => (await person.call(`approvals/${id}`, { decision })).body.status;
  expect([await choose("approved"), await choose("denied")]).toEqual(["needs_confirmation", "decided"]);
});

test("two people at once yield one receipt, and both are told which", async () => {
  const { ask, person, api } = await setUp();
  const [dana, sam] = [await person("Dana", null), await person("Sam", null)];
  const { id, answer } = await ask();
  const replies = await Promise.all([dana.decide(id, "approved"), sam.decide(id, "denied")]);
  expect(new Set(replies.map(({ body }) => body.status))).toEqual(new Set(["decided", "already_settled"]));
  const { receipt_id } = (await answer).receipt.body;
  expect(replies.map(({ body }) => body.approval.outcome.receiptId)).toEqual([receipt_id, receipt_id]);
  expect((await (await api("receipts/head")).json()).body.seq).toBe(1);
});

test("a yes after the deadline is a timeout", async () => {
  const { ask, owner } = await setUp();
  const [{ id, answer }, person] = [await ask({ fields: { Deadline: inMs(60_000) } }), await owner()];
  skip(60_000);
  expect(await person.decide(id, "approved")).toMatchObject({ status: 409 });
  expect((await answer).decision).toBe("timed_out");
});

test("idle connections and wrong guesses crowd out neither a held call nor the log", async () => {
  vi.spyOn(LIMITS, "strangers", "get").mockReturnValue(4);
  const { approver, ask, owner, logs } = await setUp();
  const { id, answer } = await ask();
  const idle = Array.from({ length: 10 }, () =>
    connect(approver.port, "127.0.0.1")
      .on("error", () => {})
      .resume(),
  );
  await expect.poll(() => idle.filter(({ closed }) => closed).length).toBe(6);

  const guess = (token) => send(approver, "sign-in", { origin: approver.url }, { token });
  for (let count = 0; count < 40; count++) await guess("guess");
  expect(logs).toHaveLength(LIMITS.logLinesPerMinute);
  expect((await guess("x".repeat(10_000))).statusCode).toBe(413);
  await (await owner()).decide(id, "approved");
  expect((await answer).decision).toBe("approved");
});
