import { createHash, randomBytes } from "node:crypto";
import { existsSync, mkdtempSync, readdirSync, readlinkSync, rmSync, statSync } from "node:fs";
import { constants } from "node:http2";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Code } from "@connectrpc/connect";
import { expect, onTestFinished, test, vi } from "vitest";
import { dial, HOOK } from "../../test/wire/client.ts";
import {
  chunks,
  DUPLEX,
  event,
  MIB,
  preflight,
  PUSH,
  refCommands,
  WHOLE_BODY,
} from "../../test/wire/messages.ts";
import { ALLOW, REFUSE, startTransport } from "../../test/wire/transport.ts";

const WRITE = "POST https://uploads.example.com/files";
const TRAILERS = { trailers: [{ name: "x-late", value: "1" }] };
const LARGE = randomBytes(5 * MIB + 7);

async function setUp(limits = {}) {
  const transport = await startTransport(limits);
  const client = dial(transport.port);
  /** Sends all the events, and sums up the results. */
  async function run(...events) {
    const { messages, status } = await client.call(HOOK, events.flat());
    const results = messages.map(({ result }) => result);
    const sent = results.flatMap(({ value }) => value.data ?? []);
    const kinds = [...new Set(results.map((result) => result.case))].join(" ");
    return { status, results, kinds, sent, output: Buffer.concat(sent) };
  }
  const bodies = (method = "evaluate") =>
    transport.gate[method].mock.calls.map(([{ request }]) => request.body);
  return { ...transport, client, run, bodies };
}

function duplex(body, { request = WRITE, end = {}, ...options } = {}) {
  return [preflight(request, options), event("begin"), ...chunks(body, 60_001), event("inputEnd", end)];
}

test("answers at the preflight when the gate can", async () => {
  const { run, bodies, gate } = await setUp();
  const { results } = await run(preflight("GET https://example.com/", { declared: 0 }));
  expect(results).toMatchObject([{ value: { decision: { case: "continueWithoutBody" } } }]);
  gate.evaluateEarly.mockResolvedValue(REFUSE);
  expect((await run(preflight(WRITE, { declared: 5 }))).kinds).toBe("deny");
  expect(bodies("evaluateEarly")).toEqual([new Uint8Array(), "unseen"]);
  expect(bodies()).toEqual([]);
});

test.each([
  [{ declared: 0 }, "wholeBody"],
  [{ declared: 4 * MIB }, "wholeBody"],
  [{ declared: 4 * MIB + 1 }, "duplex"],
  [{ declared: 11, limits: { maxWholeBodyBytes: 10n } }, "duplex"],
  [{ declared: 5, modes: [DUPLEX] }, "duplex"],
  [{}, "duplex"],
  [{ modes: [WHOLE_BODY] }, "wholeBody"],
])("for %o it asks for %s", async (options, mode) => {
  const { run } = await setUp();
  expect((await run(preflight(WRITE, options))).results[0].value.decision.value.mode.case).toBe(mode);
});

test.each([
  { modes: [] },
  { declared: 5 * MIB, modes: [WHOLE_BODY] },
  { declared: 3 * 1024 * MIB },
  { declared: 5 * MIB, limits: { maxOutputBodyBytes: BigInt(4 * MIB) } },
])("for %o the gate decides at once on an unseen body", async (options) => {
  const { run, bodies, gate } = await setUp();
  expect((await run(preflight(WRITE, options))).kinds).toBe("deny");
  expect(bodies()).toEqual(["unseen"]);
  gate.evaluate.mockResolvedValue(ALLOW);
  expect((await run(preflight(WRITE, options))).results[0].value.decision.case).toBe("continueWithoutBody");
});

test("a request with no body is judged even when no body mode is offered, but never without its pin", async () => {
  const { run, bodies, gate } = await setUp();
  const bodyless = preflight(WRITE, { declared: 0, modes: [] });
  expect((await run(bodyless)).results[0].value.decision.case).toBe("continueWithoutBody");
  expect(bodies()).toEqual([new Uint8Array()]);
  gate.evaluate.mockResolvedValue({ ...ALLOW, body: Buffer.from('{"sha":"a"}') });
  expect((await run(bodyless)).kinds).toBe("deny");
});

test("an evaluation in another phase is denied, and has its evaluate line", async () => {
  const { run, log } = await setUp();
  const { value } = preflight("GET https://example.com/").event;
  expect((await run(event("preflight", { ...value, phase: 2 }))).kinds).toBe("deny");
  expect(log).toHaveBeenCalledWith(
    "evaluate",
    expect.objectContaining({ sandboxId: "sb-1", decision: "deny" }),
  );
});

test("a whole body passes, is replaced, or is denied", async () => {
  const { run, gate } = await setUp();
  const whole = async (value = {}) => {
    const head = preflight(WRITE, { declared: 2, limits: { maxWholeBodyBytes: 6n } });
    const headers = [{ name: "x-added", value: "by another middleware" }];
    return (
      await run(head, event("begin", { headers }), event("wholeBody", { data: Buffer.from("{}"), ...value }))
    ).results[1];
  };
  expect((await whole()).value.body.case).toBe("unchanged");
  expect(gate.evaluate.mock.calls[0][0].request.headers).toMatchObject([{ name: "x-added" }]);
  expect((await whole(TRAILERS)).case).toBe("deny");
  gate.evaluate.mockResolvedValueOnce({ ...ALLOW, body: Buffer.from("pinned") });
  expect((await whole()).value.body).toEqual({ case: "replacement", value: Buffer.from("pinned") });
  gate.evaluate.mockResolvedValueOnce({ ...ALLOW, body: Buffer.from("too long") });
  expect((await whole()).value.diagnostics.reasonCode).toBe(REFUSE.reasonCode);
});

test.each([0, 1, 4 * MIB, 4 * MIB + 1, LARGE.length])(
  "%i chunked bytes go back as they came",
  async (size) => {
    const { run, bodies } = await setUp();
    const body = LARGE.subarray(0, size);
    const { results, sent, output } = await run(duplex(body, { limits: { maxChunkBytes: 50_000n } }));
    expect(results[1]).toMatchObject({ case: "outputStart", value: { outputBodyBytes: BigInt(size) } });
    expect(results.at(-1).case).toBe("finish");
    expect(output.equals(body)).toBe(true);
    expect(sent.every(({ length }) => length > 0 && length <= 50_000)).toBe(true);
    const [seen] = bodies();
    if (size <= 4 * MIB) expect(body.equals(seen)).toBe(true);
    else expect(seen.whole).toEqual({ size, digest: createHash("sha256").update(body).digest("hex") });
  },
);

test("a chunked body is replaced, and a denied one sends nothing", async () => {
  const { run, gate } = await setUp();
  gate.evaluate
    .mockResolvedValueOnce({ ...ALLOW, body: Buffer.from("pinned") })
    .mockResolvedValueOnce(REFUSE);
  const { output, results } = await run(duplex("{}"));
  expect([output.toString(), results[1].value.outputBodyBytes]).toEqual(["pinned", 6n]);
  expect((await run(duplex(LARGE))).kinds).toBe("preflightResult deny");
});

test.each([
  ["has trailers", {}, { end: TRAILERS }],
  ["larger than", { spooledBodyBytes: 5 * MIB }, {}],
  ["larger than", {}, { limits: { maxOutputBodyBytes: 1000n } }],
  ["share of the spool", { spoolBytes: 2 * MIB }, {}],
  ["share of memory", { memoryBytes: 7 * MIB }, {}],
])("a body that cannot be taken (%s) is unseen", async (reason, limits, options) => {
  const { run, bodies, log } = await setUp(limits);
  expect((await run(duplex(LARGE, options))).kinds).toBe("preflightResult deny");
  expect(bodies()).toEqual(["unseen"]);
  expect(log).toHaveBeenCalledWith("body_unseen", {
    sandboxId: "sb-1",
    reason: expect.stringContaining(reason),
  });
});

test("a body too large to hold goes through whole when its head alone passes it", async () => {
  const { run, gate } = await setUp({ spooledBodyBytes: 4.5 * MIB });
  gate.evaluate.mockResolvedValue(ALLOW);
  expect((await run(duplex(LARGE))).output.equals(LARGE)).toBe(true);
});

test("a spool that cannot be written denies", async () => {
  const { run, log } = await setUp();
  vi.stubEnv("TMPDIR", join(tmpdir(), "oked-no-such-folder"));
  onTestFinished(() => void vi.unstubAllEnvs());
  expect((await run(duplex(LARGE))).kinds).toBe("preflightResult deny");
  expect(log.mock.calls[0][1].reason).toContain("the spool cannot be written");
});

test.runIf(existsSync("/proc/self/fd"))(
  "the spool is private and nameless, and a reset frees it",
  async () => {
    const folder = mkdtempSync(join(tmpdir(), "oked-spool-test-"));
    vi.stubEnv("TMPDIR", folder);
    onTestFinished(() => (vi.unstubAllEnvs(), rmSync(folder, { recursive: true })));
    const spools = () =>
      readdirSync("/proc/self/fd")
        .map((fd) => `/proc/self/fd/${fd}`)
        .filter((path) => existsSync(path) && readlinkSync(path).startsWith(folder));

    const { client, run, bodies } = await setUp({ spoolBytes: 3 * MIB });
    const { send, stream } = client.open(HOOK);
    for (const message of duplex(LARGE).slice(0, -1)) await send(message);
    await expect.poll(() => spools().map((path) => statSync(path).size)).toEqual([MIB + 7]);
    expect(statSync(spools()[0]).mode & 0o777).toBe(0o600);
    expect(readdirSync(folder)).toEqual([]);

    stream.close(constants.NGHTTP2_CANCEL);
    await expect.poll(spools).toEqual([]);
    expect(bodies()).toEqual([]);
    expect((await run(duplex(LARGE))).output.equals(LARGE)).toBe(true);
  },
);

test("a push's retry is decided from its ref commands, and flows while it arrives", async () => {
  const { client, gate, bodies } = await setUp();
  gate.evaluateEarly.mockResolvedValueOnce(undefined).mockResolvedValueOnce(ALLOW);
  const { send, next, rest } = client.open(HOOK);
  for (const message of [preflight(PUSH), event("begin"), ...chunks(refCommands(), 60)]) await send(message);
  expect([await next(), await next()].map(({ result }) => result.case)).toEqual([
    "preflightResult",
    "outputStart",
  ]);
  expect((await next()).result.value.data).toEqual(refCommands());
  await send(chunks("PACK")[0]);
  expect((await next()).result.value.data.toString()).toBe("PACK");
  await send(event("inputEnd"));
  expect((await rest()).messages).toMatchObject([{ result: { case: "finish" } }]);
  expect(bodies("evaluateEarly")).toEqual(["unseen", { start: refCommands() }]);
  expect(bodies()).toEqual([]);
});

test("a long push is judged by its start, needs no spool, and is denied at its trailers", async () => {
  const { run, bodies } = await setUp({ spoolBytes: 0, spooledBodyBytes: 0 });
  const push = Buffer.concat([refCommands(), Buffer.from("PACK"), LARGE]);
  const { output, kinds } = await run(duplex(push, { request: PUSH }));
  expect([kinds, output.equals(push)]).toEqual(["preflightResult outputStart outputChunk finish", true]);
  expect(bodies().map(({ start, whole }) => [start.length, whole])).toEqual([[4 * MIB, undefined]]);
  expect(bodies("evaluateEarly")).toHaveLength(2);
  expect((await run(duplex(push, { request: PUSH, end: TRAILERS }))).kinds).toMatch(/outputChunk deny$/);
});

test("no yes is spent on a push that the supervisor would not take back", async () => {
  const { run, bodies } = await setUp();
  const push = Buffer.concat([refCommands(), Buffer.from("PACK"), LARGE]);
  const { kinds } = await run(
    duplex(push, { request: PUSH, limits: { maxOutputBodyBytes: BigInt(4 * MIB) } }),
  );
  expect([kinds, bodies("evaluateEarly"), bodies()]).toEqual([
    "preflightResult deny",
    ["unseen"],
    ["unseen"],
  ]);
});

test("a caller that reads nothing can send only so much, and is cut off after its idle time", async () => {
  const { client, gate } = await setUp();
  gate.evaluateEarly.mockResolvedValueOnce(undefined).mockResolvedValueOnce(ALLOW);
  const { send, stream } = client.open(HOOK);
  const head = preflight(PUSH, { limits: { idleTimeout: { nanos: 1e6 } } });
  for (const message of [head, event("begin"), ...chunks(refCommands())]) await send(message);
  const [chunk] = chunks(LARGE.subarray(0, 65_536));
  const cutOff = new Promise((resolve) => stream.on("aborted", resolve));
  let sent = 0;
  for (; !stream.aborted && sent < 64 * MIB; sent += 65_536) await Promise.race([send(chunk), cutOff]);
  expect(sent).toBeLessThan(4 * MIB);
  expect(stream.rstCode).toBe(constants.NGHTTP2_CANCEL);
});

test("a session that ends early asks the gate nothing more, and events out of order fail", async () => {
  const { run, bodies } = await setUp();
  const begun = [preflight(WRITE), event("begin"), ...chunks("abc")];
  expect(await run(begun, event("sessionEnd"))).toMatchObject({ status: 0, kinds: "preflightResult" });
  expect(await run(begun)).toMatchObject({ status: 0, kinds: "preflightResult" });
  for (const events of [
    [event("begin")],
    [preflight(WRITE), event("inputEnd")],
    [...begun, {}],
    [...begun, ...begun],
  ]) {
    expect((await run(events)).status).toBe(Code.InvalidArgument);
  }
  expect(bodies()).toEqual([]);
});
