import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import {
  connectGate,
  createAuthority,
  createGatewayKey,
  GENERATIONS,
} from "@oked-openshell/testkit/supervisor";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { PENDING, sh, useStack } from "./agent/stack.ts";

const folder = mkdtempSync(join(tmpdir(), "gateway-"));
afterAll(() => rmSync(folder, { recursive: true }));

function saved(name: string, text: string): string {
  writeFileSync(join(folder, name), text);
  return join(folder, name);
}

const authority = createAuthority();
const { key, cert } = authority.issue("localhost");
const secured = { caPem: authority.pem, gatewayKey: createGatewayKey() };
const stack = useStack({
  ...secured,
  config: {
    tls: { cert_file: saved("cert.pem", cert), key_file: saved("key.pem", key) },
    gateway_auth: { public_key_file: saved("public.pem", secured.gatewayKey.publicKeyPem) },
  },
});

test("curl reads through a supervisor that uses TLS and the gateway's tokens", async () => {
  expect(await sh(stack, "curl -fsS https://api.github.com/repos/acme/web/issues/1")).toContain(
    "Login is broken",
  );
});

test.each(GENERATIONS)("a caller with a token is answered on the %s hook", async (generation) => {
  const gate = await connectGate(stack.server.port, { ...secured, generation, timeoutMs: 20_000 });
  onTestFinished(() => gate.close());
  const body = '{"body":"Hello"}';
  const comment = await gate.evaluate({
    method: "POST",
    path: "/repos/acme/web/issues/1/comments",
    body,
    chunked: true,
  });
  expect([comment.allowed, String(comment.body)]).toEqual([true, body]);
  expect(await gate.evaluate({ method: "DELETE", path: "/repos/acme/web" })).toMatchObject({
    allowed: false,
    reasonCode: PENDING,
  });
});

test("another gateway's token is refused", async () => {
  const connecting = connectGate(stack.server.port, { ...secured, gatewayKey: createGatewayKey() });
  await expect(connecting).rejects.toMatchObject({
    cause: { message: expect.stringContaining("UNAUTHENTICATED") },
  });
});
