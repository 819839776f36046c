import { execFile, execFileSync } from "node:child_process";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { Code } from "@connectrpc/connect";
import { startOked } from "@oked-openshell/testkit/oked";
import { createHome, startServer } from "@oked-openshell/testkit/server";
import { findTool } from "@oked-openshell/testkit/tools";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { DESCRIBE, dial, EVALUATE, HOOK, VALIDATE } from "./wire/client.ts";
import { chunks, evaluation, event, MIB, preflight, PUSH, refCommands } from "./wire/messages.ts";
import { AUDIENCE, createIssuer } from "./wire/tokens.ts";

const CONTRACT = "openshell.supervisor-middleware.contract";
const HOOKS = "openshell.supervisor-middleware.http-hooks";
const PENDING = "oked_approval_pending_retry_same_request_every_60s_up_to_10m";
const MERGE = "PUT https://api.github.com/repos/acme/web/pulls/42/merge";
const READ = "GET https://api.github.com/repos/acme/web/issues";

function caller(supported: string[], { required = [CONTRACT], major = 1 } = {}) {
  return {
    gateway: { protocolVersion: { major }, supportedCapabilities: supported, requiredCapabilities: required },
  };
}

async function serve(config: object) {
  const server = await startServer({ config });
  onTestFinished(server.close);
  return server;
}

describe("with the defaults", () => {
  let oked, server;
  beforeAll(async () => {
    oked = await startOked();
    server = await startServer({
      config: { oked: { api_url: oked.url } },
      env: { OKED_API_KEY: oked.apiKey },
    });
  });
  afterAll(() => Promise.all([server?.close(), oked.close()]));

  test("Describe gives each caller the hook that it knows", async () => {
    const client = dial(server.port);
    const manifest = async (request) => (await client.call(DESCRIBE, request)).messages[0];
    expect(await manifest(caller([CONTRACT, "openshell.some.novelty"]))).toMatchObject({
      name: "oked-approval",
      expectedAudience: "",
      bindings: [{ operation: 1, phase: 1, maxPayloadBytes: 4194304n }],
      extension: { protocolVersion: { major: 1, minor: 0 }, requiredCapabilities: [CONTRACT] },
    });
    const both = [CONTRACT, HOOKS];
    expect((await manifest(caller(both))).extension).toMatchObject({
      supportedCapabilities: both,
      requiredCapabilities: both,
    });
    expect((await manifest({})).extension.requiredCapabilities).toEqual([CONTRACT]);
    for (const request of [
      caller(both, { major: 2 }),
      caller(both, { required: ["openshell.some.novelty"] }),
    ]) {
      expect((await client.call(DESCRIBE, request)).status).toBe(Code.FailedPrecondition);
    }
  });

  test("ValidateConfig accepts only an empty config", async () => {
    const client = dial(server.port);
    expect((await client.call(VALIDATE, { config: {} })).messages).toMatchObject([{ valid: true }]);
    const { messages } = await client.call(VALIDATE, { middlewareName: "m", config: { tier: "a value" } });
    expect(messages).toMatchObject([
      { valid: false, reason: expect.stringContaining("oked-openshell.yaml") },
    ]);
    await expect.poll(() => server.logs.at(-1)).toMatchObject({ middlewareName: "m", configKeys: ["tier"] });
  });

  const grpcurl = findTool("grpcurl");
  test.runIf(grpcurl)("grpcurl reaches every service", async () => {
    async function call(proto: string, method: string, message: object) {
      const args = [
        "-plaintext",
        "-import-path",
        join(import.meta.dirname, "../../../proto"),
        "-proto",
        proto,
      ];
      const target = [`127.0.0.1:${server.port}`, method];
      return JSON.parse(
        (await promisify(execFile)(grpcurl, [...args, "-d", JSON.stringify(message), ...target])).stdout,
      );
    }
    const middleware = (file, method, message) =>
      call(`openshell/middleware/v1/${file}.proto`, `openshell.middleware.v1.${method}`, message);
    const evaluate = (request) =>
      middleware("supervisor_middleware", "SupervisorMiddleware/EvaluateHttpRequest", {
        ...evaluation(request),
        body: "",
      });

    expect(await evaluate(READ)).toMatchObject({
      decision: "DECISION_ALLOW",
      metadata: { operation: "github.read" },
    });
    expect(await evaluate(MERGE)).toMatchObject({
      decision: "DECISION_DENY",
      reasonCode: PENDING,
      metadata: {
        operation: "github.pulls.merge",
        tier: "high_stakes",
        request_hash: expect.stringMatching(/^\w{16}$/),
      },
    });
    await oked.nextApproval();
    const { phase, context, target } = evaluation(READ);
    const head = { preflight: { phase, context, request: { target }, declaredBodyBytes: 0 } };
    expect(await middleware("http_hooks", "HttpHooks/EvaluateHttpRequestHook", head)).toMatchObject({
      preflightResult: { continueWithoutBody: {} },
    });
    expect(await call("grpc/health/v1/health.proto", "grpc.health.v1.Health/Check", {})).toEqual({
      status: "SERVING",
    });
  });

  /** Streams `start` and `size` more bytes, and counts what comes back. */
  async function upload(request: string, start: Buffer, size: number) {
    const { send, replies } = dial(server.port).open(HOOK);
    const [filler] = chunks(Buffer.alloc(65_536, "filler"));
    let last;
    let returned = 0;
    const sending = (async () => {
      for (const message of [preflight(request), event("begin"), ...chunks(start)]) await send(message);
      for (let sent = 0; sent < size && last?.case !== "deny"; sent += 65_536) await send(filler);
      await send(event("inputEnd"));
    })();
    for await (const { result } of replies) returned += (last = result).value.data?.length ?? 0;
    await sending;
    return { last: last.value.diagnostics.reasonCode || last.case, returned };
  }

  async function approve() {
    const { id } = await oked.nextApproval();
    oked.decide(id, "approved");
    await expect
      .poll(() => server.logs)
      .toContainEqual(expect.objectContaining({ event: "approval_decided", approvalId: id }));
  }

  test("a yes to an upload above 4 MiB is for those bytes alone", async () => {
    const asset = "POST https://uploads.github.com/repos/acme/web/releases/1/assets?name=a.bin";
    const send = (size) => upload(asset, Buffer.alloc(0), size);
    expect(await send(6 * MIB)).toEqual({ last: PENDING, returned: 0 });
    await approve();
    expect(await send(7 * MIB)).toEqual({ last: PENDING, returned: 0 });
    await oked.nextApproval();
    expect(await send(6 * MIB)).toEqual({ last: "finish", returned: 6 * MIB });
  });

  test.runIf(existsSync("/proc/self/status"))(
    "a 200 MiB push raises resident memory by less than 100 MiB",
    async () => {
      const status = (key) =>
        1024 * parseInt(readFileSync(`/proc/${server.process.pid}/status`, "utf8").split(`${key}:`)[1]);
      await server.restart();
      const before = status("VmRSS");
      const start = Buffer.concat([refCommands(), Buffer.from("PACK")]);
      expect(await upload(PUSH, start, 200 * MIB)).toEqual({ last: PENDING, returned: 0 });
      await approve();
      expect(await upload(PUSH, start, 200 * MIB)).toEqual({
        last: "finish",
        returned: 200 * MIB + start.length,
      });
      expect(status("VmHWM") - before).toBeLessThan(100 * MIB);
    },
  );
});

test.each([
  ["always", [CONTRACT], [CONTRACT, HOOKS]],
  ["never", [CONTRACT, HOOKS], [CONTRACT]],
])("http_hooks: %s overrides what the caller supports", async (choice, supported, required) => {
  const { port } = await serve({ http_hooks: choice });
  const { messages } = await dial(port).call(DESCRIBE, caller(supported));
  expect(messages[0].extension.requiredCapabilities).toEqual(required);
});

const openssl = findTool("openssl");
test.runIf(openssl)("with tls and gateway_auth, only the gateway's tokens are served", async () => {
  const folder = createHome();
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const [cert_file, key_file, public_key_file] = ["cert", "key", "public"].map((name) => join(folder, name));
  const request = "req -x509 -newkey ed25519 -nodes -subj /CN=localhost -addext subjectAltName=DNS:localhost";
  execFileSync(openssl, [...request.split(" "), "-out", cert_file, "-keyout", key_file], { stdio: "ignore" });
  const { publicKey, bearer } = createIssuer();
  writeFileSync(public_key_file, publicKey.export({ type: "spki", format: "pem" }));

  const server = await serve({ tls: { cert_file, key_file }, gateway_auth: { public_key_file } });
  expect(server.stderr).toContain('grpc_endpoint = "https://');
  const client = dial(server.port, { ca: readFileSync(cert_file, "utf8") });
  const token = await bearer();
  expect((await client.call(DESCRIBE, {}, token)).messages).toMatchObject([{ expectedAudience: AUDIENCE }]);
  expect((await client.call(EVALUATE, evaluation(READ), token)).messages).toMatchObject([{ decision: 1 }]);
  expect((await client.call(EVALUATE, evaluation(READ))).status).toBe(Code.Unauthenticated);
  expect((await dial(server.port).call(EVALUATE, evaluation(READ), token)).status).toBeUndefined();
  expect(await server.kill()).toBe(0);
  expect(JSON.stringify(server.logs)).not.toContain(token.authorization.slice(-20));
});
