// Serves plain, uncompressed gRPC for the two RPCs that sit on every request. Connect's layers cost
// several times what the gate does. paths.test.ts holds the two paths to the same behaviour.
import type { IncomingHttpHeaders, OutgoingHttpHeaders, ServerHttp2Stream } from "node:http2";
import {
  type DescMessage,
  type DescMethod,
  fromBinary,
  type MessageShape,
  toBinary,
} from "@bufbuild/protobuf";
import { Code, ConnectError } from "@connectrpc/connect";
import { messageOf } from "../errors.ts";
import { HttpHooks } from "../gen/openshell/middleware/v1/http_hooks_pb.ts";
import { SupervisorMiddleware } from "../gen/openshell/middleware/v1/supervisor_middleware_pb.ts";
import { isGone, nextFrame, type OpenCall } from "./call.ts";
import { PREFIX_BYTES, toFrame } from "./frames.ts";
import type { Handlers, NextEvent } from "./handlers.ts";
import { OK, RESPONSE_HEADERS, statusOf } from "./status.ts";

const UNARY = SupervisorMiddleware.method.evaluateHttpRequest;
const HOOK = HttpHooks.method.evaluateHttpRequestHook;
const WITH_TRAILERS = { waitForTrailers: true, sendDate: false };
/** After our last word the caller has this long to end its side. A reset would cost it more. */
const LINGER_MS = 1000;

export function isPlainGrpc(headers: IncomingHttpHeaders): boolean {
  const type = headers["content-type"];
  return (
    headers[":method"] === "POST" &&
    (type === "application/grpc" || type === "application/grpc+proto") &&
    (headers["grpc-encoding"] ?? "identity") === "identity"
  );
}

function decode<Desc extends DescMessage>(schema: Desc, frame: Buffer): MessageShape<Desc> {
  if (frame.readUInt8(0) & 1)
    throw new ConnectError("a message is compressed, with no encoding", Code.Internal);
  try {
    return fromBinary(schema, frame.subarray(PREFIX_BYTES));
  } catch (error) {
    throw new ConnectError(`parse binary: ${messageOf(error)}`, Code.Internal);
  }
}

function end(call: OpenCall, trailers: OutgoingHttpHeaders, last?: Buffer): void {
  const { stream } = call;
  if (isGone(stream)) return;
  if (!stream.headersSent) stream.respond(RESPONSE_HEADERS, WITH_TRAILERS);
  stream.on("wantTrailers", () => {
    stream.sendTrailers(trailers);
    if (!stream.readableEnded) call.allowSilence(LINGER_MS);
  });
  stream.end(last);
  call.frames.discard();
}

function drained(stream: ServerHttp2Stream): Promise<void> {
  return new Promise((resolve) => {
    const done = (): void => {
      stream.off("drain", done).off("close", done);
      resolve();
    };
    stream.on("drain", done).on("close", done);
  });
}

/** The short path of each RPC that has one. None rejects. */
export function createShortPaths(
  handlers: Handlers,
): ReadonlyMap<DescMethod, (call: OpenCall) => Promise<void>> {
  async function unary(call: OpenCall): Promise<void> {
    try {
      await call.frames.gather(2);
      const frame = call.frames.shift();
      const request = frame && decode(UNARY.input, frame);
      const extra = frame && call.frames.shift();
      if (extra) decode(UNARY.input, extra);
      if (!request || extra) throw new ConnectError("this RPC takes exactly one message", Code.Unimplemented);
      end(call, OK, toFrame(toBinary(UNARY.output, await handlers.evaluate(request, call))));
    } catch (error) {
      end(call, statusOf(error));
    }
  }

  async function hook(call: OpenCall): Promise<void> {
    const { stream } = call;
    const next: NextEvent = () => nextFrame(call).then((frame) => frame && decode(HOOK.input, frame));
    try {
      for await (const result of handlers.hook(next, call)) {
        if (isGone(stream)) return;
        if (!stream.headersSent) stream.respond(RESPONSE_HEADERS, WITH_TRAILERS);
        if (!stream.write(toFrame(toBinary(HOOK.output, result)))) await drained(stream);
        call.progress();
      }
      end(call, OK);
    } catch (error) {
      end(call, statusOf(error));
    }
  }

  return new Map<DescMethod, typeof unary>([
    [UNARY, unary],
    [HOOK, hook],
  ]);
}
