import { once } from "node:events";
import { constants } from "node:http2";
import { connect } from "node:net";
import { promisify } from "node:util";
import { Code } from "@connectrpc/connect";
import { expect, onTestFinished, test } from "vitest";
import { CHECK, DESCRIBE, dial, EVALUATE, frame, HOOK, WATCH } from "../../test/wire/client.ts";
import { evaluation, MIB, preflight } from "../../test/wire/messages.ts";
import { ALLOW, startTransport } from "../../test/wire/transport.ts";

const READ = "GET https://api.github.com/user";

test("a caller that fills its share of memory leaves room for another, and gets it back", async () => {
  const { port } = await startTransport({ memoryBytes: 20 * MIB });
  const flooder = dial(port);
  const stalled = [1, 2, 3].map(() => flooder.open(EVALUATE));
  for (const { stream } of stalled) stream.write(frame(Buffer.alloc(9), { length: 4 * MIB }));
  expect((await stalled[2].rest()).status).toBe(Code.ResourceExhausted);

  const large = evaluation(READ, { body: Buffer.alloc(4 * MIB) });
  expect((await dial(port).call(EVALUATE, large)).status).toBe(0);
  for (const { stream } of stalled) stream.close(constants.NGHTTP2_CANCEL);
  await expect.poll(async () => (await flooder.call(EVALUATE, large)).status).toBe(0);
});

test("silent connections displace each other, not a sandbox's", async () => {
  const { port } = await startTransport({ connections: 3 });
  const sandbox = dial(port);
  await sandbox.call(EVALUATE, evaluation(READ));
  const silent = Array.from({ length: 10 }, () =>
    connect(port, "127.0.0.1")
      .on("error", () => {})
      .resume(),
  );
  onTestFinished(() => silent.forEach((socket) => socket.destroy()));
  await expect.poll(() => silent.filter((socket) => !socket.destroyed).length).toBe(2);
  expect((await sandbox.call(EVALUATE, evaluation(READ))).status).toBe(0);
  expect((await dial(port).call(EVALUATE, evaluation(READ))).status).toBe(0);
});

test("a connection outlives many pings and resets", async () => {
  const client = dial((await startTransport()).port);
  await once(client.session, "remoteSettings");
  for (let i = 0; i < 100; i++) await promisify(client.session.ping).call(client.session);
  for (let round = 0; round < 15; round++) {
    const calls = Array.from({ length: 100 }, async () => {
      const { send, next, stream } = client.open(HOOK);
      await send(preflight("POST https://example.com/"));
      await next();
      stream.close(constants.NGHTTP2_CANCEL);
    });
    await Promise.all(calls);
  }
  expect((await client.call(EVALUATE, evaluation(READ))).status).toBe(0);
});

test("connections that are reset at once, or speak another protocol, do no harm", async () => {
  const { port } = await startTransport();
  const visits = Array.from({ length: 100 }, (_, index) => {
    const socket = connect(port, "127.0.0.1", () =>
      index % 2 ? socket.resetAndDestroy() : socket.end("GET / HTTP/1.1\r\nHost: localhost\r\n\r\n"),
    );
    return new Promise((resolve) => socket.on("error", resolve).on("close", resolve).resume());
  });
  await Promise.all(visits);
  expect((await dial(port).call(EVALUATE, evaluation(READ))).status).toBe(0);
});

test("a hook that the caller leaves open after its verdict is closed, with its status intact", async () => {
  const { send, rest, stream } = dial((await startTransport()).port).open(HOOK);
  await send(preflight(READ));
  expect((await rest()).status).toBe(0);
  await expect.poll(() => stream.closed).toBe(true);
  expect(stream.rstCode).toBe(constants.NGHTTP2_NO_ERROR);
});

test("calls that carry no request have a small limit", async () => {
  const client = dial((await startTransport()).port);
  expect((await client.callRaw(DESCRIBE, frame(Buffer.alloc(MIB)))).status).toBe(Code.ResourceExhausted);
});

test("health knows our services", async () => {
  const client = dial((await startTransport()).port);
  for (const service of ["", "openshell.middleware.v1.HttpHooks"]) {
    expect((await client.call(CHECK, { service })).messages).toMatchObject([{ status: 1 }]);
  }
  expect((await client.call(CHECK, { service: "other" })).status).toBe(Code.NotFound);
});

test("a drain answers the call in flight, tells watchers, and takes no new caller", async () => {
  const { port, gate, server } = await startTransport();
  const verdict = Promise.withResolvers();
  gate.evaluate.mockReturnValue(verdict.promise);
  const client = dial(port);
  const inFlight = client.call(EVALUATE, evaluation(READ));
  const watch = client.open(WATCH);
  watch.stream.end(frame(Buffer.alloc(0)));
  expect(await watch.next()).toMatchObject({ status: 1 });

  const drained = server.drain(3_600_000);
  expect(await watch.rest()).toMatchObject({ messages: [{ status: 2 }], status: 0 });
  expect((await dial(port).call(CHECK, {})).status).toBeUndefined();
  expect(gate.evaluate.mock.calls[0][0].isAbandoned()).toBe(false);
  verdict.resolve(ALLOW);
  expect((await inFlight).messages).toMatchObject([{ decision: 1 }]);
  await drained;
});

test("a drain cuts off a call that does not end", async () => {
  const { port, server } = await startTransport();
  const { send, next, rest } = dial(port).open(HOOK);
  await send(preflight("POST https://example.com/"));
  await next();
  await server.drain(10);
  expect((await rest()).status).toBeUndefined();
});
