import { Http2ServerRequest, Http2ServerResponse, type IncomingHttpHeaders } from "node:http2";
import {
  createConnectRouter,
  createContextKey,
  createContextValues,
  type HandlerContext,
} from "@connectrpc/connect";
import {
  compressionGzip,
  universalRequestFromNodeRequest,
  universalResponseToNodeResponse,
} from "@connectrpc/connect-node";
import { Health } from "../gen/grpc/health/v1/health_pb.ts";
import { HttpHooks } from "../gen/openshell/middleware/v1/http_hooks_pb.ts";
import { SupervisorMiddleware } from "../gen/openshell/middleware/v1/supervisor_middleware_pb.ts";
import { nextFrame, type OpenCall } from "./call.ts";
import type { Handlers } from "./handlers.ts";
import { createHealth } from "./health.ts";

const CALL = createContextKey<OpenCall | undefined>(undefined);

function callOf({ values }: HandlerContext): OpenCall {
  const call = values.get(CALL);
  if (!call) throw new Error("A handler was reached without a call.");
  return call;
}

/** Connect reads through our frame reader, so that its calls meet the same limits as the short path's. */
async function* bodyOf(call: OpenCall): AsyncIterable<Uint8Array> {
  for (let frame = await nextFrame(call); frame; frame = await nextFrame(call)) yield frame;
}

/** Serves every RPC through Connect. The function that it returns never rejects. */
export function createConnectPath(
  handlers: Handlers,
  { readMaxBytes, draining }: { readonly readMaxBytes: number; readonly draining: AbortSignal },
): (call: OpenCall, headers: IncomingHttpHeaders) => Promise<void> {
  const router = createConnectRouter({
    connect: false,
    grpcWeb: false,
    acceptCompression: [compressionGzip],
    readMaxBytes,
  })
    .service(SupervisorMiddleware, {
      describe: handlers.describe,
      validateConfig: handlers.validateConfig,
      evaluateHttpRequest: (request, context) => handlers.evaluate(request, callOf(context)),
    })
    .service(HttpHooks, {
      async *evaluateHttpRequestHook(events, context) {
        const call = callOf(context);
        const iterator = events[Symbol.asyncIterator]();
        const next = async () => iterator.next().then((step) => (step.done ? undefined : step.value));
        for await (const result of handlers.hook(next, call)) {
          yield result;
          call.progress();
        }
      },
    })
    .service(Health, createHealth(draining, callOf));
  const routes = new Map(router.handlers.map((handler) => [handler.requestPath, handler]));

  return async (call, headers) => {
    try {
      const request = new Http2ServerRequest(call.stream, headers, {}, []);
      const response = new Http2ServerResponse(call.stream);
      const values = createContextValues().set(CALL, call);
      const universal = universalRequestFromNodeRequest(request, response, undefined, values);
      const reply = await routes.get(request.url)?.({ ...universal, body: bodyOf(call) });
      await universalResponseToNodeResponse(reply ?? { status: 404 }, response);
    } catch {
      // A handler's error has gone out as a status. This is a caller that left, or a head that is no URL.
      call.stream.destroy();
    }
  };
}
