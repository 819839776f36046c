// The bundled clients load their TLS and SCRAM code only when a server asks for it, as real ones do.
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { createServer } from "node:tls";
import { REASONS } from "@oked-openshell/gate";
import { startGithub } from "@oked-openshell/testkit/github";
import { startOked } from "@oked-openshell/testkit/oked";
import { findPostgres, startPostgres } from "@oked-openshell/testkit/postgres";
import { startServer } from "@oked-openshell/testkit/server";
import { connectGate, createAuthority } from "@oked-openshell/testkit/supervisor";
import { expect, onTestFinished, test } from "vitest";

const MERGE = { method: "PUT", path: "/repos/acme/web/pulls/42/merge", body: "{}" };
const programs = findPostgres();
const authority = createAuthority();
const certificate = authority.issue("localhost");

async function closing(starting) {
  const part = await starting;
  onTestFinished(() => part.close());
  return part;
}

async function behindTls({ url }): Promise<string> {
  const front = createServer(certificate, (socket) =>
    pipeline(socket, connect(Number(new URL(url).port), "127.0.0.1"), socket, () => {}),
  );
  onTestFinished(() => void front.close());
  await once(front.listen(0, "127.0.0.1"), "listening");
  return `https://localhost:${front.address().port}`;
}

test.runIf(programs)("a yes is spent with GitHub, OKed and PostgreSQL all behind TLS", async () => {
  const folder = mkdtempSync(join(tmpdir(), "oked-ca-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, "ca.pem"), authority.pem);
  const github = await closing(startGithub({ agentToken: "agent" }));
  const oked = await closing(startOked());
  const postgres = await closing(startPostgres(programs, certificate));

  const config = {
    oked: { api_url: await behindTls(oked) },
    github: { api_url: await behindTls(github), lookup_timeout_ms: 10_000 },
    approval: { database_url_env: "DB", status_check_timeout_ms: 5000 },
  };
  const env = {
    NODE_EXTRA_CA_CERTS: join(folder, "ca.pem"),
    OKED_API_KEY: oked.apiKey,
    OKED_GITHUB_READ_TOKEN: github.token,
    DB: `${postgres.url.replace("127.0.0.1", "localhost")}?sslmode=verify-full`,
  };
  const server = await closing(startServer({ config, env }));
  const caller = await closing(connectGate(server.port, { timeoutMs: 20_000 }));
  const attempt = async () => (await caller.evaluate(MERGE)).reasonCode || "allowed";

  expect(await attempt()).toBe(REASONS.pending);
  const { id, description } = await oked.nextApproval();
  expect(description).toContain("'Fix login' into main");
  oked.decide(id, "approved");
  await expect.poll(attempt).toBe("allowed");
  expect(await postgres.sql(postgres.url, "SELECT phase FROM oked_entries")).toBe("closed");
});
