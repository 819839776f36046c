import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import { promisify } from "node:util";
import { type sendUnaryData, Server, ServerCredentials, type ServerDuplexStream } from "@grpc/grpc-js";
import { PRE_CREDENTIALS, serviceOf } from "./channel.ts";
import { MAX_PAYLOAD_BYTES } from "./limits.ts";
import { CONTRACT, HTTP_HOOKS, HTTP_REQUEST } from "./middleware.ts";
import { startSupervisor, type Supervisor, type SupervisorOptions } from "./supervisor.ts";
import type { Header, Target } from "./types.ts";

interface Evaluation {
  readonly target: Target;
  readonly headers: readonly Header[];
  readonly body: Buffer;
}

interface Arrival {
  readonly method: string | undefined;
  readonly url: string | undefined;
  readonly headers: IncomingHttpHeaders;
  readonly body: Buffer;
}

export interface Script extends Partial<SupervisorOptions> {
  readonly manifest?: object;
  /** The old RPC's result. By default, an allow. */
  readonly evaluate?: (evaluation: Evaluation) => object | Promise<object>;
  /** With this, the middleware asks for the streaming hook. */
  readonly hook?: (stream: ServerDuplexStream<object, object>) => void;
  /** By default, 200 and "done". */
  readonly answer?: (response: ServerResponse, arrival: Arrival) => void;
}

export interface Scripted extends Supervisor {
  readonly evaluations: Evaluation[];
  /** The requests that arrived upstream whole. */
  readonly arrivals: Arrival[];
}

function manifestOf({ hook, manifest }: Script): object {
  const capabilities = hook ? [CONTRACT, HTTP_HOOKS] : [CONTRACT];
  return {
    bindings: [{ operation: HTTP_REQUEST, phase: PRE_CREDENTIALS, maxPayloadBytes: MAX_PAYLOAD_BYTES }],
    extension: {
      protocolVersion: { major: 1 },
      implementationName: "scripted",
      implementationVersion: "1",
      supportedCapabilities: capabilities,
      requiredCapabilities: capabilities,
    },
    ...manifest,
  };
}

/** A supervisor between a middleware and an upstream (api.github.com, upstream.invalid) that a test scripts. */
export async function startScripted(script: Script = {}): Promise<Scripted> {
  const { evaluate = () => ({ decision: "DECISION_ALLOW" }), answer = (response) => response.end("done") } =
    script;
  const evaluations: Evaluation[] = [];
  const arrivals: Arrival[] = [];

  const middleware = new Server({ "grpc.max_receive_message_length": -1 });
  middleware.addService(serviceOf("SupervisorMiddleware"), {
    Describe: (_: unknown, reply: sendUnaryData<object>) => reply(null, manifestOf(script)),
    ValidateConfig: (_: unknown, reply: sendUnaryData<object>) => reply(null, { valid: true }),
    EvaluateHttpRequest({ request }: { request: Evaluation }, reply: sendUnaryData<object>) {
      evaluations.push(request);
      Promise.resolve(evaluate(request)).then((result) => reply(null, result), reply);
    },
  });
  if (script.hook) middleware.addService(serviceOf("HttpHooks"), { EvaluateHttpRequestHook: script.hook });
  const port = await promisify(middleware.bindAsync.bind(middleware))(
    "127.0.0.1:0",
    ServerCredentials.createInsecure(),
  );

  const upstream = createServer((request, response) => {
    function arrive(body: Buffer): void {
      const arrival = { method: request.method, url: request.url, headers: request.headers, body };
      arrivals.push(arrival);
      answer(response, arrival);
    }
    buffer(request).then(arrive, () => {});
  });
  await once(upstream.listen(0, "127.0.0.1"), "listening");
  function stop(): void {
    middleware.forceShutdown();
    upstream.close().closeAllConnections();
  }

  const url = `http://127.0.0.1:${(upstream.address() as AddressInfo).port}`;
  const upstreams = { "api.github.com": url, "upstream.invalid": url, ...script.upstreams };
  const supervisor = await startSupervisor({ ...script, port, upstreams }).catch((error: unknown) => {
    stop();
    throw error;
  });
  return { ...supervisor, evaluations, arrivals, close: () => supervisor.close().finally(stop) };
}
