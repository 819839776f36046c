import { startServer } from "@oked-openshell/testkit/server";
import { expect, onTestFinished, test } from "vitest";
import { dial, EVALUATE } from "./wire/client.ts";
import { evaluation } from "./wire/messages.ts";

const READ = evaluation("GET https://api.github.com/user");

async function serve(config = {}, env = {}) {
  const server = await startServer({ config: { metrics: { listen: "127.0.0.1:0" }, ...config }, env });
  onTestFinished(server.close);
  const { metricsPort } = server.logs.find(({ event }) => event === "start");
  const get = (path: string) => fetch(`http://127.0.0.1:${metricsPort}${path}`);
  const client = dial(server.port);
  async function read(times: number, request = READ) {
    for (let sent = 0; sent < times; sent += 50) {
      const replies = await Promise.all(Array.from({ length: 50 }, () => client.call(EVALUATE, request)));
      expect(replies.filter(({ messages }) => messages[0]?.decision === 1)).toHaveLength(50);
    }
  }
  return { server, get, client, read, metrics: async () => (await get("/metrics")).text() };
}

test("probes answer, and metrics count decisions and open approvals under our own labels", async () => {
  const { get, client, metrics } = await serve();
  const statuses = await Promise.all(
    ["/healthz", "/readyz?verbose", "/"].map(async (path) => (await get(path)).status),
  );
  expect(statuses).toEqual([200, 200, 404]);
  await client.call(EVALUATE, READ);
  await client.call(EVALUATE, evaluation("DELETE https://api.github.com/repos/acme/web"));

  const text = await metrics();
  expect(text).toContain('oked_decisions_total{decision="allow",tier="safe",reason="none"} 1');
  expect(text).toMatch(
    /oked_decisions_total{decision="deny",tier="high_stakes",reason="oked_approval_pending\w+"} 1/,
  );
  expect(text).toContain("oked_evaluation_seconds_count 2");
  expect(text).toContain("oked_open_approvals 1");
  expect(text).not.toMatch(/acme|sb-1/);
});

test("with its database down it is alive and passes reads, but is not ready", async () => {
  const gone = await startServer();
  await gone.close();
  const env = { DB: `postgres://me:hunter2@127.0.0.1:${gone.port}/state` };
  const { server, get, read, metrics } = await serve({ approval: { database_url_env: "DB" } }, env);
  expect([(await get("/healthz")).status, (await get("/readyz")).status]).toEqual([200, 503]);
  expect(await metrics()).toContain("oked_store_up 0");
  await read(50);
  expect(await server.kill()).toBe(0);
  expect(JSON.stringify(server.logs) + server.stderr).not.toContain("hunter2");
});

test("a reader of the log that stalls stops no request, and still gets every line", async () => {
  const { server, read } = await serve();
  server.process.stdout.pause();
  await read(2000);
  const exited = server.kill();
  server.process.stdout.resume();
  expect(await exited).toBe(0);
  expect(server.logs.filter(({ event }) => event === "evaluate")).toHaveLength(2000);
});

test("a reader of the log that has gone stops no request, and the loss is counted", async () => {
  const { server, read, metrics } = await serve();
  server.process.stdout.destroy();
  server.process.stderr.destroy();
  await read(50);
  await expect.poll(metrics).toMatch(/oked_log_lines_dropped_total [1-9]/);
  await read(50);
  expect(await server.kill()).toBe(0);
});
