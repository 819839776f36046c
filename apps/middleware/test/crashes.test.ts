import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { REASONS } from "@oked-openshell/gate";
import { startOked } from "@oked-openshell/testkit/oked";
import { findPostgres, startPostgres } from "@oked-openshell/testkit/postgres";
import { startServer } from "@oked-openshell/testkit/server";
import { connectGate } from "@oked-openshell/testkit/supervisor";
import { afterAll, describe, expect, onTestFinished, test } from "vitest";

const MERGE = {
  method: "PUT",
  path: "/repos/acme/web/pulls/42/merge",
  body: '{"commit_message":"THE-BODY"}',
};
const COMMENT = { method: "POST", path: "/repos/acme/web/issues/1/comments", body: '{"body":"Thanks"}' };

const programs = findPostgres();
const postgres = programs ? await startPostgres(programs) : undefined;
afterAll(() => postgres?.close());

async function startService() {
  const oked = await startOked();
  onTestFinished(() => oked.close());
  return oked;
}

async function startGate(oked, approval = {}, variables = {}) {
  const env = { OKED_API_KEY: oked.apiKey, NODE_OPTIONS: "", ...variables };
  const server = await startServer({
    config: { oked: { api_url: oked.url }, approval: { status_check_timeout_ms: 5000, ...approval } },
    env,
  });
  const connect = () => connectGate(server.port, { timeoutMs: 20_000 });
  let caller = await connect();
  onTestFinished(() => (caller.close(), server.close()));
  return {
    server,
    try: async (request = MERGE) => (await caller.evaluate(request)).reasonCode || "allowed",
    logged: (line) => expect.poll(() => server.logs).toContainEqual(expect.objectContaining(line)),
    get stateFile() {
      return String(server.logs.find(({ event }) => event === "start")!.stateFile);
    },
    /** The new process's clock is `laterMs` ahead, so a test of minutes neither waits nor races. */
    async restart(laterMs = 0) {
      env.NODE_OPTIONS = `--import=data:text/javascript,const{now}=Date;Date.now=()=>now()+${laterMs}`;
      caller.close();
      await server.restart();
      caller = await connect();
    },
  };
}

async function expectOneOfTwentyPasses(oked, gates) {
  const replies = await Promise.all(Array.from({ length: 20 }, (_, i) => gates[i % gates.length].try()));
  expect(replies.toSorted()).toEqual(["allowed", ...Array(19).fill(REASONS.pending)]);
  await oked.nextApproval();
  await Promise.all(gates.map((gate) => gate.server.kill()));
  expect(oked.approvals).toHaveLength(2);
}

const time = (minutes: number, seconds: number) => (minutes * 60 + seconds) * 1000;

/** Both times count from the question, under the default window of 10 minutes and grant of 5. */
async function restartAfterMissedYes({ yesAt, backAt }) {
  const oked = await startService();
  const gate = await startGate(oked);
  await gate.try();
  const { id, fields } = await oked.nextApproval();
  await gate.server.kill("SIGKILL");
  oked.decide(id, "approved", { decidedAt: Date.parse(fields.Deadline) - time(10, 0) + yesAt });
  await gate.restart(backAt);
  return { oked, gate, id };
}

describe("on a state file", () => {
  test("a yes at 0:30, after kill -9, has run out by the first retry at 9:30", async () => {
    const { oked, gate, id } = await restartAfterMissedYes({ yesAt: time(0, 30), backAt: time(9, 30) });
    while (oked.approvals.length < 2) expect(await gate.try()).toBe(REASONS.pending);
    await gate.logged({ event: "approval_decided", approvalId: id, decision: "approved" });
  });

  test("a yes at 9:40, after kill -9, allows the retry at 10:05", async () => {
    const { oked, gate } = await restartAfterMissedYes({ yesAt: time(9, 40), backAt: time(10, 5) });
    let reply;
    // A status read that a busy machine holds up leaves the approval pending.
    do reply = await gate.try();
    while (reply === REASONS.pending);
    expect(reply).toBe("allowed");
    expect(oked.approvals).toHaveLength(1);
  });

  test("a yes given after kill -9 allows one of 20 retries just after the restart", async () => {
    const oked = await startService();
    const gate = await startGate(oked);
    await gate.try();
    const { id } = await oked.nextApproval();
    await gate.logged({ event: "approval_created", approvalId: id });
    await gate.server.kill("SIGKILL");
    oked.decide(id, "approved");
    await gate.restart();
    await gate.logged({ event: "start", restoredEntries: 1 });
    await expectOneOfTwentyPasses(oked, [gate]);
  });

  test.for(["pending", "decided"])(
    "an approval whose id was unknown at kill -9 is found while %s",
    async (when) => {
      const oked = await startService();
      const gate = await startGate(oked);
      oked.fail("approve", { withholdHeaders: true });
      await gate.try();
      const { id } = await oked.nextApproval();
      await gate.server.kill("SIGKILL");
      if (when === "decided") oked.decide(id, "approved");
      await gate.restart();
      await gate.logged({ event: "approval_created", approvalId: id });
      oked.decide(id, "approved");
      await gate.logged({ event: "approval_decided", approvalId: id, decision: "approved" });
      expect(await gate.try()).toBe("allowed");
      expect(oked.approvals).toHaveLength(1);
    },
  );

  test.for(["SIGKILL", "SIGTERM"])("%s during the spend never allows twice", async (signal) => {
    const oked = await startService();
    const gate = await startGate(oked);
    const requests = Array.from({ length: 10 }, (_, i) => ({ ...MERGE, query: `n=${i}` }));
    oked.onApproval = () => "approved";
    for (const request of requests) await gate.try(request);
    await expect
      .poll(() => gate.server.logs.filter(({ event }) => event === "approval_decided").length)
      .toBe(10);
    oked.onApproval = undefined;

    expect(await gate.try(requests[0])).toBe("allowed");
    const racing = requests.slice(1).map((request) => gate.try(request).catch(() => "lost"));
    await Promise.race(racing);
    await gate.server.kill(signal);
    const before = ["allowed", ...(await Promise.all(racing))];
    await gate.restart();
    const after = await Promise.all(requests.map((request) => gate.try(request)));
    expect(after.filter((reply, i) => reply === "allowed" && before[i] === "allowed")).toEqual([]);
  });

  test("a spend that cannot be saved is logged and denied, and the yes is kept", async () => {
    const oked = await startService();
    const gate = await startGate(oked);
    oked.onApproval = () => "approved";
    await gate.try();
    await gate.logged({ event: "approval_decided" });
    const other = new DatabaseSync(gate.stateFile, { timeout: 5000 });
    other.exec("BEGIN IMMEDIATE");
    expect(await gate.try()).toBe(REASONS.unavailable);
    other.close();
    await gate.logged({ event: "state_file_error", op: "save" });
    expect(await gate.try()).toBe("allowed");
  });

  test("two processes spend one yes once, and store no key or body", async () => {
    const oked = await startService();
    const first = await startGate(oked);
    const second = await startGate(oked, { state_file: first.stateFile });
    await Promise.all([first.try(), second.try()]);
    oked.decide((await oked.nextApproval()).id, "approved");
    await expect
      .poll(() => [...first.server.logs, ...second.server.logs].map(({ event }) => event))
      .toContain("approval_decided");
    const folder = dirname(first.stateFile);
    const stored = readdirSync(folder)
      .map((name) => readFileSync(join(folder, name), "latin1"))
      .join();
    expect([
      stored.includes("github.pulls.merge"),
      stored.includes("THE-BODY"),
      stored.includes(oked.apiKey),
    ]).toEqual([true, false, false]);
    await expectOneOfTwentyPasses(oked, [first, second]);
  });
});

describe.skipIf(!postgres)("as replicas on PostgreSQL", () => {
  async function startReplicas(count: number) {
    const [oked, DATABASE_URL] = [await startService(), await postgres!.createDatabase()];
    const starting = Array.from({ length: count }, () =>
      startGate(oked, { database_url_env: "DATABASE_URL" }, { DATABASE_URL }),
    );
    return { oked, url: DATABASE_URL, gates: await Promise.all(starting) };
  }

  test("a dead replica's approval is taken over, and any replica spends its yes once", async () => {
    const {
      oked,
      gates: [dying, ...living],
    } = await startReplicas(3);
    await dying.try();
    const { id } = await oked.nextApproval();
    await dying.server.kill("SIGKILL");
    oked.decide(id, "approved");
    await expect
      .poll(() =>
        living.flatMap(({ server }) => server.logs).filter(({ event }) => event === "approval_decided"),
      )
      .toHaveLength(1);
    await expectOneOfTwentyPasses(oked, living);
  });

  test("with the database down ordinary work passes and the rest is unavailable, until it is back", async () => {
    const {
      oked,
      gates: [gate],
    } = await startReplicas(1);
    await gate.try();
    const { id } = await oked.nextApproval();
    await postgres!.stop("crash");
    oked.decide(id, "approved");
    await gate.restart();
    expect([await gate.try(COMMENT), await gate.try()]).toEqual(["allowed", REASONS.unavailable]);
    await postgres!.start();
    await expect.poll(() => gate.try()).toBe("allowed");
    expect(oked.approvals).toHaveLength(1);
  });

  test("a database that comes back empty is set up again", async () => {
    const { gates, url } = await startReplicas(1);
    expect(await gates[0].try()).toBe(REASONS.pending);
    await postgres!.sql(url, "DROP TABLE oked_entries, oked_leases, oked_migrations");
    await expect.poll(() => gates[0].try()).toBe(REASONS.pending);
  });

  test("a call that waits on a lock ends in the database too, so connections do not pile up", async () => {
    const { gates, url } = await startReplicas(1);
    expect(await gates[0].try()).toBe(REASONS.pending);
    const sql = (statement) => postgres!.sql(url, statement);
    const pidsWhere = (condition) =>
      sql(`SELECT string_agg(pid::text, ',') FROM pg_stat_activity WHERE ${condition}`);
    const locking = sql("BEGIN; LOCK TABLE oked_entries; SELECT pg_sleep(60)").catch(() => {});
    onTestFinished(async () => {
      await sql("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE wait_event = 'PgSleep'");
      await locking;
    });
    const isWaiting = "application_name = 'oked-openshell' AND wait_event_type = 'Lock'";
    let waiting = "";
    await expect.poll(async () => (waiting = await pidsWhere(isWaiting))).not.toBe("");
    await expect.poll(() => pidsWhere(`pid IN (${waiting})`)).toBe("");
  });
});
