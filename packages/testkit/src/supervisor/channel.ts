// grpc-js over the .proto files as they are, so that nothing is shared with the server under test.
import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { Client, type ClientDuplexStream, credentials, Metadata, status } from "@grpc/grpc-js";
import { loadSync, type MethodDefinition, type ServiceDefinition } from "@grpc/proto-loader";
import { MAX_MESSAGE_BYTES } from "./limits.ts";
import { failure, type Refusal } from "./refusal.ts";
import type { Inbound, Registration } from "./types.ts";

const definitions = loadSync(
  ["supervisor_middleware", "http_hooks"].map((name) => `openshell/middleware/v1/${name}.proto`),
  {
    includeDirs: [join(import.meta.dirname, "../../../../proto")],
    longs: Number,
    enums: String,
    defaults: true,
  },
);

export const serviceOf = (name: string): ServiceDefinition =>
  definitions[`openshell.middleware.v1.${name}`] as ServiceDefinition;

function methodOf<Reply>(service: string, name: string): MethodDefinition<object, Reply, object, Reply> {
  return serviceOf(service)[name] as unknown as MethodDefinition<object, Reply, object, Reply>;
}

export const PRE_CREDENTIALS = "SUPERVISOR_MIDDLEWARE_PHASE_PRE_CREDENTIALS";

export const audienceOf = (name: string): string => `urn:openshell:extension:middleware:${name}`;

/** The fields that both generations send with every request. */
export function envelopeOf({ sandboxId, sandbox }: Inbound, middlewareName: string): object {
  return { phase: PRE_CREDENTIALS, middlewareName, context: { requestId: randomUUID(), sandboxId, sandbox } };
}

export function failureOf(error: unknown): Refusal {
  const isUnimplemented = (error as { code?: number }).code === status.UNIMPLEMENTED;
  return failure(isUnimplemented ? "middleware_lifecycle_violation" : "middleware_unavailable", error);
}

export interface Channel {
  /** With no sandbox id, the caller is the gateway. */
  call<Reply>(name: string, message: object, timeoutMs: number, sandboxId?: string): Promise<Reply>;
  openHook<Result>(sandboxId: string): Promise<ClientDuplexStream<object, Result>>;
  close(): void;
}

export function openChannel(port: number, name: string, { caPem, gatewayKey }: Registration): Channel {
  const security = caPem ? credentials.createSsl(Buffer.from(caPem)) : credentials.createInsecure();
  const client = new Client(`ipv4:127.0.0.1:${port}`, security, {
    "grpc.enable_http_proxy": 0,
    "grpc.enable_retries": 0,
    "grpc.use_local_subchannel_pool": 1,
    "grpc.max_receive_message_length": MAX_MESSAGE_BYTES,
    "grpc.keepalive_time_ms": 10_000,
    "grpc.keepalive_timeout_ms": 20_000,
    "grpc.keepalive_permit_without_calls": 1,
    // OpenShell takes seconds to find a restarted service. Tests need not wait so long.
    "grpc.initial_reconnect_backoff_ms": 50,
    "grpc.max_reconnect_backoff_ms": 200,
    ...(caPem && { "grpc.ssl_target_name_override": "localhost" }),
  });

  async function metadataFor(sandboxId: string | undefined): Promise<Metadata> {
    const metadata = new Metadata();
    if (gatewayKey)
      metadata.set("authorization", `Bearer ${await gatewayKey.sign(audienceOf(name), sandboxId)}`);
    return metadata;
  }

  return {
    async call<Reply>(method: string, message: object, timeoutMs: number, sandboxId?: string) {
      const { path, requestSerialize, responseDeserialize } = methodOf<Reply>("SupervisorMiddleware", method);
      const metadata = await metadataFor(sandboxId);
      return new Promise<Reply>((resolve, reject) => {
        // The timer is local, as OpenShell's is: the service gets no grpc-timeout.
        const timer = setTimeout(() => {
          reject(failure("middleware_timeout"));
          call.cancel();
        }, timeoutMs);
        const settle = (error: Error | null, reply?: Reply): void => {
          clearTimeout(timer);
          if (reply) resolve(reply);
          else reject(failureOf(error));
        };
        const call = client.makeUnaryRequest(
          path,
          requestSerialize,
          responseDeserialize,
          message,
          metadata,
          settle,
        );
      });
    },
    async openHook<Result>(sandboxId: string) {
      const { path, requestSerialize, responseDeserialize } = methodOf<Result>(
        "HttpHooks",
        "EvaluateHttpRequestHook",
      );
      return client.makeBidiStreamRequest(
        path,
        requestSerialize,
        responseDeserialize,
        await metadataFor(sandboxId),
      );
    },
    close: () => client.close(),
  };
}
