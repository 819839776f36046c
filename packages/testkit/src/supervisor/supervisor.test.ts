import { randomBytes } from "node:crypto";
import { describe, expect, onTestFinished, test } from "vitest";
import { type Script, startScripted } from "./index.ts";

const API = "https://api.github.com";
const ALLOW = { decision: "DECISION_ALLOW" };

async function start(script: Script = {}) {
  const scripted = await startScripted({ timeoutMs: 20_000, ...script });
  onTestFinished(() => scripted.close());
  const curl = (args: string[], input?) => scripted.run("curl", ["-sS", ...args], { input });
  const post = async (input, ...args) =>
    (await curl(["--data-binary", "@-", ...args, `${API}/x`], input)).stdout;
  return { ...scripted, curl, post };
}

test("the middleware sees a canonical request with no credentials, and upstream gets the real ones", async () => {
  const { curl, env, evaluations, arrivals } = await start({ credentials: { KEY: "secret" } });
  const headers = [
    `Authorization: Bearer ${env.KEY}`,
    `X-Api-Key: ${env.KEY}`,
    "Connection: x-hop",
    "X-Hop: 1",
  ];
  const args = [...headers, "Expect: 100-continue", "Transfer-Encoding: chunked"].flatMap((line) => [
    "-H",
    line,
  ]);
  const { stdout } = await curl([...args, "--path-as-is", "-d", "hello", `${API}/a/../b;c?k=${env.KEY}`]);

  expect(stdout).toBe("done");
  expect(evaluations[0].target).toMatchObject({
    scheme: "https",
    port: 443,
    path: "/b",
    query: `k=${env.KEY}`,
  });
  expect(evaluations[0].headers.map(({ name }) => name)).toEqual([
    "user-agent",
    "accept",
    "x-api-key",
    "content-type",
  ]);
  expect(arrivals).toMatchObject([
    {
      url: "/b?k=secret",
      headers: { authorization: "Bearer secret", "x-api-key": "secret", "content-length": "5" },
    },
  ]);
});

test("a denial is OpenShell's 403, over TLS and in plain text", async () => {
  const evaluate = () => ({ decision: "DECISION_DENY", reasonCode: "no", reason: "private" });
  const { curl, fetch, arrivals } = await start({ evaluate });
  const response = await fetch(`${API}/x?q=1`);
  expect([response.status, response.headers.get("x-openshell-policy")]).toEqual([403, "github"]);
  expect(await response.json()).toMatchObject({ error: "middleware_denied", reason_code: "no", path: "/x" });
  const { stdout } = await curl(["http://api.github.com/x"]);
  expect(JSON.parse(stdout)).toMatchObject({ reason_code: "no", port: 80 });
  expect([stdout.includes("private"), arrivals]).toEqual([false, []]);
});

test("a host that has no stand-in, a false Host and a bad path get no further", async () => {
  const { curl, evaluations } = await start();
  expect((await curl(["https://other.invalid/"])).stderr).toContain("403");
  expect((await curl(["http://other.invalid/"])).stdout).toContain("policy_denied");
  expect((await curl(["-H", "Host: other.invalid", API])).stdout).toContain("request_authority_mismatch");
  expect((await curl(["--path-as-is", `${API}/../x`])).code).not.toBe(0);
  expect(evaluations).toEqual([]);
});

test("an allow may replace the body and write headers", async () => {
  const write = { name: "X-Note", value: "1", onExisting: "EXISTING_HEADER_ACTION_OVERWRITE" };
  const evaluate = () => ({
    ...ALLOW,
    hasBody: true,
    body: Buffer.from("new"),
    headerMutations: [{ write }],
  });
  const { post, arrivals } = await start({ evaluate });
  await post("the old body");
  expect([String(arrivals[0].body), arrivals[0].headers["x-note"]]).toEqual(["new", "1"]);
});

test.each<[string, Script, number?]>([
  ["no decision", { evaluate: () => ({}) }],
  ["a bad reason code on an allow", { evaluate: () => ({ ...ALLOW, reasonCode: "Bad" }) }],
  [
    "a hidden header's mutation",
    { evaluate: () => ({ ...ALLOW, headerMutations: [{ remove: { name: "cookie" } }] }) },
  ],
  ["an error", { evaluate: () => Promise.reject(new Error("down")) }],
  ["silence", { timeoutMs: 50, evaluate: () => new Promise(() => {}) }],
  ["a body above 4 MiB", {}, 4 * 2 ** 20 + 1],
])("%s fails closed", async (_, script, size = 1) => {
  const { post, arrivals } = await start(script);
  expect([JSON.parse(await post(Buffer.alloc(size))).error, arrivals]).toEqual(["middleware_failed", []]);
});

test.each<[Script, string]>([
  [{ manifest: { extension: null } }, "no extension"],
  [{ manifest: { bindings: [] } }, "no request binding"],
  [{ generation: "unary", hook() {} }, "capability is unmet"],
])("a bad manifest stops the start (%#)", (script, fault) =>
  expect(startScripted(script)).rejects.toThrow(fault),
);

describe("the streaming hook", () => {
  /** Echoes a body in DUPLEX, and ends it with `last`. */
  const echo = (last: object) => (stream) =>
    stream.on("data", ({ preflight, inputChunk, inputEnd }) => {
      if (inputChunk) stream.write({ outputChunk: inputChunk });
      if (inputEnd) stream.write(last);
      if (!preflight) return;
      stream.write({ preflightResult: { inspect: { duplex: {} } } });
      stream.write({ outputStart: { outputBodyBytes: preflight.declaredBodyBytes } });
    });

  test("carries a body above 4 MiB", async () => {
    const { post, arrivals } = await start({ hook: echo({ finish: {} }) });
    const body = randomBytes(5 << 20);
    expect(await post(body)).toBe("done");
    expect(arrivals[0].body.equals(body)).toBe(true);
  });

  test.each([[[]], [["-H", "Transfer-Encoding: chunked"]]])(
    "a late deny stops the request (%j)",
    async (args) => {
      const { post, arrivals } = await start({
        hook: echo({ deny: { diagnostics: { reasonCode: "late" } } }),
      });
      expect([JSON.parse(await post(randomBytes(200_000), ...args)).reason_code, arrivals]).toEqual([
        "late",
        [],
      ]);
    },
  );

  test("an encoded body is offered in no mode", async () => {
    const { post } = await start({ hook: echo({ finish: {} }) });
    const answer = JSON.parse(await post("x", "-H", "Content-Encoding: gzip"));
    expect(answer.failure_code).toBe("middleware_lifecycle_violation");
  });

  test("a chunked body that outgrows WHOLE_BODY fails", async () => {
    const hook = (stream) =>
      stream.write({ preflightResult: { inspect: { wholeBody: { maxBodyBytes: 3 } } } });
    const { post } = await start({ hook });
    expect(JSON.parse(await post("four", "-H", "Transfer-Encoding: chunked")).failure_code).toBe(
      "body_over_limit",
    );
  });
});
