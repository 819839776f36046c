import { pairsOf, visible } from "./headers.ts";
import { gather } from "./limits.ts";
import { registerMiddleware } from "./middleware.ts";
import { Refusal } from "./refusal.ts";
import type { Generation, Inbound, Registration } from "./types.ts";

export interface GateRequest {
  /** GET by default. */
  readonly method?: string;
  /** api.github.com by default. */
  readonly host?: string;
  /** Sent as it is given: it is not canonicalised. */
  readonly path: string;
  readonly query?: string;
  readonly headers?: Readonly<Record<string, string>>;
  readonly body?: string | Uint8Array;
  /** Declares no length, so that the streaming hook may choose DUPLEX. */
  readonly chunked?: boolean;
  readonly sandboxId?: string;
  readonly sandbox?: string;
}

export interface GateAnswer {
  readonly allowed: boolean;
  /** Empty on an allow. */
  readonly reasonCode: string;
  /** What would go upstream. Empty on a denial. */
  readonly body: Buffer;
  readonly metadata: Readonly<Record<string, string>>;
}

export interface GateCaller {
  readonly generation: Generation;
  /** Rejects where OpenShell would answer `middleware_failed`, with the failure code as the message. */
  evaluate(request: GateRequest): Promise<GateAnswer>;
  close(): void;
}

function inboundOf(request: GateRequest): Inbound {
  const { method = "GET", host = "api.github.com", path, query = "", headers = {}, body = "" } = request;
  const bytes = typeof body === "string" ? Buffer.from(body) : body;
  return {
    sandboxId: request.sandboxId ?? "sb-1",
    sandbox: request.sandbox ?? "demo",
    target: { scheme: "https", host, port: 443, method, path, query },
    headers: visible(pairsOf(Object.entries(headers).flat())),
    declaredBytes: request.chunked ? undefined : bytes.length,
    body: [bytes],
    trailers: () => [],
  };
}

/**
 * Calls a middleware on a loopback port as a supervisor would, with no proxy and no upstream.
 *
 * @example
 * const gate = await connectGate(server.port, { generation: "unary" });
 * const { allowed, reasonCode } = await gate.evaluate({ method: "DELETE", path: "/repos/acme/web" });
 */
export async function connectGate(port: number, registration: Registration = {}): Promise<GateCaller> {
  const middleware = await registerMiddleware(port, registration);
  return {
    generation: middleware.generation,
    async evaluate(request) {
      try {
        const { body, metadata } = await middleware.inspect(inboundOf(request));
        return { allowed: true, reasonCode: "", body: await gather(body, Infinity), metadata };
      } catch (error) {
        if (!(error instanceof Refusal) || error.json.error !== "middleware_denied") throw error;
        const { json, metadata } = error;
        return { allowed: false, reasonCode: json.reason_code ?? "", body: Buffer.alloc(0), metadata };
      }
    },
    close: () => middleware.close(),
  };
}
