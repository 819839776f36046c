import { Code } from "@connectrpc/connect";
import { SignJWT, UnsecuredJWT } from "jose";
import { expect, onTestFinished, test, vi } from "vitest";
import { CHECK, DESCRIBE, dial, VALIDATE } from "../../test/wire/client.ts";
import { AUDIENCE, createIssuer } from "../../test/wire/tokens.ts";
import { startTransport } from "../../test/wire/transport.ts";
import { createAuthenticate } from "./auth.ts";

const { publicKey, bearer } = createIssuer();
const authenticate = createAuthenticate({ publicKey, gatewayId: "openshell", audience: AUDIENCE });

test.each([
  [{ iss: "openshell-gateway:other" }, {}, "iss"],
  [{ aud: `${AUDIENCE}-2` }, {}, "aud"],
  [{ exp: 1 }, {}, "expired"],
  [{ exp: undefined }, {}, "exp"],
  [{ nbf: 2 ** 40 }, {}, "nbf"],
  [{ caller_kind: "user" }, {}, "caller_kind"],
  [{ sandbox_id: "" }, {}, "sandbox_id"],
  [{}, { typ: "JWT" }, "typ"],
  [{}, { typ: undefined }, "typ"],
])("refuses the claims %o under the header %o", async (claims, header, reason) => {
  await expect(authenticate((await bearer(claims, header)).authorization)).rejects.toMatchObject({
    code: Code.Unauthenticated,
    rawMessage: expect.stringContaining(reason),
  });
});

test("refuses every other algorithm, also one keyed with the public key", async () => {
  const claims = { iss: "openshell-gateway:openshell", aud: AUDIENCE, exp: 2 ** 40, caller_kind: "gateway" };
  const secret = Buffer.from(publicKey.export({ type: "spki", format: "pem" }));
  const hmac = await new SignJWT(claims)
    .setProtectedHeader({ alg: "HS256", typ: "openshell-ext+jwt" })
    .sign(secret);
  for (const token of [hmac, new UnsecuredJWT(claims).encode(), "junk"]) {
    await expect(authenticate(`Bearer ${token}`)).rejects.toThrow("EdDSA");
  }
});

test("remembers a token until it expires, and no longer", async () => {
  const { authorization } = await bearer();
  await authenticate(authorization);
  expect(authenticate(authorization)).toEqual({ kind: "supervisor", sandboxId: "sb-1" });
  vi.setSystemTime(Date.now() + 901_000);
  onTestFinished(() => void vi.useRealTimers());
  await expect(authenticate(authorization)).rejects.toThrow("expired");
});

test("each RPC admits its own kinds of caller, and health admits all", async () => {
  const { port, log } = await startTransport({ authenticate });
  const client = dial(port);
  const callers = [{}, await bearer(), await bearer({ caller_kind: "gateway", sandbox_id: undefined })];
  const statuses = (method) =>
    Promise.all(callers.map(async (headers) => (await client.call(method, {}, headers)).status));
  expect(await statuses(DESCRIBE)).toEqual([Code.Unauthenticated, 0, 0]);
  expect(await statuses(VALIDATE)).toEqual([Code.Unauthenticated, Code.PermissionDenied, 0]);
  expect(await statuses(CHECK)).toEqual([0, 0, 0]);
  expect(log).toHaveBeenCalledWith("call_refused", expect.objectContaining({ rpc: "Describe" }));
});
