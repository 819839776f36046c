// A gRPC client on bare node:http2, so that tests can also send what no real client would.
import { connect, type OutgoingHttpHeaders } from "node:http2";
import { create, type DescMethod, fromBinary, toBinary } from "@bufbuild/protobuf";
import { onTestFinished } from "vitest";
import { Health } from "../../src/gen/grpc/health/v1/health_pb.ts";
import { HttpHooks } from "../../src/gen/openshell/middleware/v1/http_hooks_pb.ts";
import { SupervisorMiddleware } from "../../src/gen/openshell/middleware/v1/supervisor_middleware_pb.ts";

export const {
  describe: DESCRIBE,
  validateConfig: VALIDATE,
  evaluateHttpRequest: EVALUATE,
} = SupervisorMiddleware.method;
export const HOOK = HttpHooks.method.evaluateHttpRequestHook;
export const { check: CHECK, watch: WATCH } = Health.method;

export function frame(message: Uint8Array, { flag = 0, length = message.length } = {}) {
  const prefix = Buffer.from([flag, 0, 0, 0, 0]);
  prefix.writeUInt32BE(length, 1);
  return Buffer.concat([prefix, message]);
}

export function encode(method: DescMethod, message: object) {
  return toBinary(method.input, create(method.input, message as never));
}

/** `headers` go with every call. The connection is closed when the test ends. */
export function dial(port: number, { headers = {} as OutgoingHttpHeaders, ca = "" } = {}) {
  const url = `${ca ? "https://localhost" : "http://127.0.0.1"}:${port}`;
  const session = connect(url, { maxSessionMemory: 1000, ...(ca && { ca }) }).on("error", () => {});
  onTestFinished(() => session.destroy());

  function open(method: DescMethod, extra: OutgoingHttpHeaders = {}) {
    const stream = session.request({
      ":method": "POST",
      ":path": `/${method.parent.typeName}/${method.name}`,
      "content-type": "application/grpc",
      te: "trailers",
      ...headers,
      ...extra,
    });
    const seen: OutgoingHttpHeaders = {};
    const note = (received: object) => Object.assign(seen, received);
    stream
      .on("error", () => {})
      .on("response", note)
      .on("trailers", note);

    async function* read() {
      let bytes = Buffer.alloc(0);
      try {
        for await (const chunk of stream.iterator({ destroyOnReturn: false })) {
          bytes = Buffer.concat([bytes, chunk]);
          for (let end; bytes.length >= 5 && bytes.length >= (end = 5 + bytes.readUInt32BE(1));) {
            yield fromBinary(method.output, bytes.subarray(5, end)) as never;
            bytes = bytes.subarray(end);
          }
        }
      } catch {
        // A reset, which leaves the call with no status.
      }
    }
    const replies = read();

    return {
      stream,
      /** Resolves once the message has been sent, so it feels back-pressure. */
      send: (message: object) =>
        new Promise((resolve) => stream.write(frame(encode(method, message)), resolve)),
      next: async () => (await replies.next()).value as never,
      replies,
      /** The remaining replies and the status, which is undefined after a reset. */
      rest: async () => {
        const messages = await Array.fromAsync(replies);
        const status = seen["grpc-status"] === undefined ? undefined : Number(seen["grpc-status"]);
        return {
          messages,
          status,
          error: decodeURIComponent(String(seen["grpc-message"] ?? "")),
          headers: seen,
        };
      },
    };
  }

  function callRaw(method: DescMethod, bytes: Uint8Array, extra?: OutgoingHttpHeaders) {
    const { stream, rest } = open(method, extra);
    stream.end(bytes);
    return rest();
  }

  /** Sends one message or several, and ends its side. */
  function call(method: DescMethod, messages: object | object[], extra?: OutgoingHttpHeaders) {
    const frames = [messages].flat().map((message) => frame(encode(method, message)));
    return callRaw(method, Buffer.concat(frames), extra);
  }

  return { session, open, call, callRaw };
}
