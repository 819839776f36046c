import { constants } from "node:http2";
import { gzipSync } from "node:zlib";
import { Code } from "@connectrpc/connect";
import { describe, expect, test } from "vitest";
import { dial, encode, EVALUATE, frame, HOOK } from "../../test/wire/client.ts";
import { chunks, evaluation, event, MIB, preflight } from "../../test/wire/messages.ts";
import { createIssuer, AUDIENCE } from "../../test/wire/tokens.ts";
import { ALLOW, REFUSE, startTransport } from "../../test/wire/transport.ts";
import { createAuthenticate } from "./auth.ts";

const READ = "GET https://api.github.com/user?page=2";
const METADATA = {
  operation: "github.pulls.merge",
  tier: "high_stakes",
  request_hash: "0123456789abcdef",
  approval_id: "approval-1",
};

// The short path takes only the usual spellings of the content type, so another sends the same bytes to Connect.
describe.each([
  { path: "the short path", type: "application/grpc" },
  { path: "Connect", type: "application/GRPC" },
])("$path", ({ path, type }) => {
  async function setUp(options = {}) {
    const transport = await startTransport(options);
    return { ...transport, client: dial(transport.port, { headers: { "content-type": type } }) };
  }

  test("hands the request to the gate, and words its verdict", async () => {
    const { client, gate } = await setUp();
    const reply = await client.call(EVALUATE, evaluation(READ, { body: "hi" }));
    expect(reply).toMatchObject({ status: 0, messages: [{ decision: 1, reasonCode: "", hasBody: false }] });
    expect(reply.messages[0].metadata).toEqual(METADATA);
    // Only Connect dates its replies, which shows that the suite does run on both.
    expect("date" in reply.headers).toBe(path === "Connect");

    const { request, sandbox } = gate.evaluate.mock.calls[0][0];
    expect(sandbox).toEqual({ id: "sb-1", name: "demo" });
    expect(request).toMatchObject({
      ...evaluation(READ).target,
      headers: [{ name: "accept", value: "*/*" }],
    });
    expect(Buffer.from(request.body).toString()).toBe("hi");
  });

  test("denies with the reason code, and replaces a body", async () => {
    const { client, gate } = await setUp();
    gate.evaluate
      .mockResolvedValueOnce(REFUSE)
      .mockResolvedValueOnce({ ...ALLOW, body: Buffer.from("pinned") });
    const denied = await client.call(EVALUATE, evaluation(READ));
    expect(denied.messages).toMatchObject([{ decision: 2, reasonCode: REFUSE.reasonCode }]);
    const replaced = await client.call(EVALUATE, evaluation(READ));
    expect(replaced.messages).toMatchObject([{ decision: 1, hasBody: true, body: Buffer.from("pinned") }]);
  });

  test("takes a 4 MiB body, and streams one back", async () => {
    const { client, gate } = await setUp();
    const body = Buffer.alloc(4 * MIB, "0123456");
    expect((await client.call(EVALUATE, evaluation(READ, { body }))).status).toBe(0);
    expect(body.equals(gate.evaluate.mock.calls[0][0].request.body)).toBe(true);

    const events = [
      preflight("POST https://example.com/"),
      event("begin"),
      ...chunks(body),
      event("inputEnd"),
    ];
    const { messages, status } = await client.call(HOOK, events);
    expect(status).toBe(0);
    expect(Buffer.concat(messages.flatMap(({ result }) => result.value.data ?? [])).equals(body)).toBe(true);
    expect(messages.at(-1).result).toMatchObject({
      case: "finish",
      value: { diagnostics: { metadata: METADATA } },
    });
  });

  test.each([{ phase: 0 }, { phase: 2 }, { target: undefined }])(
    "denies %o without the gate",
    async (change) => {
      const { client, gate } = await setUp();
      const reasonCode = "oked_unavailable_request_blocked";
      const unary = await client.call(EVALUATE, { ...evaluation(READ), ...change });
      expect(unary.messages).toMatchObject([{ decision: 2, reasonCode }]);
      const head = preflight(READ).event.value;
      const hook = await client.call(
        HOOK,
        event("preflight", { ...head, ...("target" in change ? { request: {} } : change) }),
      );
      expect(hook.messages).toMatchObject([
        { result: { case: "deny", value: { diagnostics: { reasonCode } } } },
      ]);
      expect(gate.evaluate).not.toHaveBeenCalled();
      expect(gate.evaluateEarly).not.toHaveBeenCalled();
    },
  );

  test.each([
    ["no message", Buffer.alloc(0), Code.Unimplemented],
    ["two messages", Buffer.concat([frame(Buffer.alloc(0)), frame(Buffer.alloc(0))]), Code.Unimplemented],
  ])("fails a unary call with %s", async (_, bytes, status) => {
    const { client } = await setUp();
    expect(await client.callRaw(EVALUATE, bytes)).toMatchObject({ status, messages: [] });
  });

  describe.each([
    { rpc: "unary", method: EVALUATE, message: evaluation(READ), asks: "evaluate" },
    { rpc: "streaming", method: HOOK, message: preflight(READ), asks: "evaluateEarly" },
  ])("$rpc", ({ method, message, asks }) => {
    const bytes = encode(method, message);

    test.each([
      ["half a prefix", Buffer.alloc(3), Code.Internal],
      ["a message cut short", frame(bytes).subarray(0, -1), Code.Internal],
      ["bytes that are no message", frame(Buffer.from([0xff, 0xff])), Code.Internal],
      ["compression that was not declared", frame(gzipSync(bytes), { flag: 1 }), Code.Internal],
      ["a length past the limit", frame(bytes, { length: 4.5 * MIB + 1 }), Code.ResourceExhausted],
      ["a message past the limit", frame(Buffer.alloc(5 * MIB)), Code.ResourceExhausted],
    ])("fails %s, and keeps the connection", async (_, sent, status) => {
      const { client, gate } = await setUp();
      expect(await client.callRaw(method, sent)).toMatchObject({ status, messages: [] });
      expect(gate[asks]).not.toHaveBeenCalled();
      expect((await client.call(method, message)).status).toBe(0);
    });

    test.each([
      [{ "grpc-timeout": "soon" }, { status: Code.InvalidArgument }],
      [{ "grpc-encoding": "zstd" }, { status: Code.Unimplemented }],
      [{ "grpc-encoding": "identity", "grpc-timeout": "99999999H" }, { status: 0 }],
      [{ "content-type": "application/json" }, { headers: { ":status": 415 } }],
      [{ ":method": "PUT" }, { headers: { ":status": 405 } }],
      [{ ":path": `/${method.parent.typeName}/${method.name}?x` }, { status: Code.Unimplemented }],
    ])("answers the headers %o", async (headers, expected) => {
      const { client } = await setUp();
      expect(await client.call(method, message, headers)).toMatchObject(expected);
    });

    test("reads gzip, within the limit", async () => {
      const { client } = await setUp();
      const send = (plain) =>
        client.callRaw(method, frame(gzipSync(plain), { flag: 1 }), { "grpc-encoding": "gzip" });
      expect((await send(bytes)).status).toBe(0);
      expect((await send(Buffer.alloc(5 * MIB))).status).toBe(Code.ResourceExhausted);
    });

    test("tells the caller nothing of an unexpected error", async () => {
      const { client, gate } = await setUp();
      gate[asks].mockRejectedValue(new Error("a secret"));
      expect(await client.call(method, message)).toMatchObject({
        status: Code.Internal,
        error: "internal error",
      });
    });

    test.each(["its deadline passes", "the caller resets it", "the connection drops"])(
      "tells the gate that a call is abandoned when %s",
      async (how) => {
        const { client, gate } = await setUp();
        const verdict = Promise.withResolvers();
        gate[asks].mockReturnValue(verdict.promise);
        const { stream } = client.open(method, { "grpc-timeout": how.includes("deadline") ? "20m" : "1H" });
        stream.end(frame(bytes));
        await expect.poll(() => gate[asks].mock.calls.length).toBe(1);
        const { isAbandoned } = gate[asks].mock.calls[0][0];
        if (!how.includes("deadline")) expect(isAbandoned()).toBe(false);
        if (how.includes("resets")) stream.close(constants.NGHTTP2_CANCEL);
        if (how.includes("drops")) client.session.destroy();
        await expect.poll(isAbandoned).toBe(true);
        verdict.resolve(ALLOW);
      },
    );

    test("cuts off a caller that stalls in mid-message", async () => {
      const { client } = await setUp({ stallMs: 50 });
      const { stream, rest } = client.open(method);
      stream.write(frame(bytes).subarray(0, 9));
      const { status, messages } = await rest();
      expect({ status, messages }).toEqual({ status: undefined, messages: [] });
    });

    test("checks the token, the kind of caller and the sandbox", async () => {
      const { publicKey, bearer } = createIssuer();
      const authenticate = createAuthenticate({ publicKey, gatewayId: "openshell", audience: AUDIENCE });
      const { client, gate } = await setUp({ authenticate });
      const statusWith = async (headers) => (await client.call(method, message, headers)).status;
      expect(await statusWith({})).toBe(Code.Unauthenticated);
      expect(await statusWith(await createIssuer().bearer())).toBe(Code.Unauthenticated);
      expect(await statusWith(await bearer({ caller_kind: "gateway" }))).toBe(Code.PermissionDenied);
      expect(await statusWith(await bearer({ sandbox_id: "sb-2" }))).toBe(Code.PermissionDenied);
      expect(gate[asks]).not.toHaveBeenCalled();
      const good = await bearer();
      expect([await statusWith(good), await statusWith(good)]).toEqual([0, 0]);
    });
  });
});
