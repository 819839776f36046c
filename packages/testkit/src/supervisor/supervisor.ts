import { rmSync } from "node:fs";
import type { IncomingMessage, ServerResponse } from "node:http";
import { ProxyAgent, fetch as undiciFetch } from "undici";
import { createAuthority } from "./certificates.ts";
import { pairsOf, visible } from "./headers.ts";
import { createQueue, MAX_HEADERS } from "./limits.ts";
import { registerMiddleware } from "./middleware.ts";
import { startProxy } from "./proxy.ts";
import { failure, Refusal } from "./refusal.ts";
import { createSandbox, type Sandbox } from "./sandbox.ts";
import type { Generation, Inbound, Registration, Target } from "./types.ts";
import { type Credentials, forward } from "./upstream.ts";

/** The names that the policy would give its network rule and its middleware entry. */
const POLICY = "github";
const MIDDLEWARE_KEY = "approval";

export interface SupervisorOptions extends Registration {
  /** The middleware's port on loopback. */
  readonly port: number;
  /** The loopback URL of the stand-in that plays each host. Every other host is refused. */
  readonly upstreams: Readonly<Record<string, string>>;
  /** Real values by variable. The sandbox gets placeholders, which are resolved after the verdict. */
  readonly credentials?: Credentials;
  readonly sandboxId?: string;
  readonly sandbox?: string;
  /** True by default, as in the example policy. */
  readonly allowEncodedSlash?: boolean;
  /** `user:password` that the proxy demands. OpenShell's demands none. */
  readonly proxyLogin?: string;
}

/** A request that the network policy admitted. */
export interface Passage extends Target {
  /** The reason code, the failure code or the error, if the supervisor answered it itself. */
  refusal?: string;
}

export interface Supervisor extends Sandbox {
  readonly generation: Generation;
  readonly passages: Passage[];
  /** Goes through the proxy, for clients that run in this process. */
  readonly fetch: typeof fetch;
  close(): Promise<void>;
}

function bodyOf(request: IncomingMessage): Pick<Inbound, "declaredBytes" | "body" | "trailers"> {
  const { headers } = request;
  const chunks: AsyncIterator<Buffer> = request[Symbol.asyncIterator]();
  return {
    declaredBytes: headers["transfer-encoding"] ? undefined : Number(headers["content-length"] ?? 0),
    // With no `return`, a reader that stops early leaves the connection open for the answer.
    body: { [Symbol.asyncIterator]: () => ({ next: () => chunks.next() }) },
    trailers: () => pairsOf(request.rawTrailers),
  };
}

function checkHead({ scheme, host, port }: Target, { headers, rawHeaders }: IncomingMessage): void {
  if (URL.parse(`${scheme}://${headers.host}`)?.href !== new URL(`${scheme}://${host}:${port}`).href) {
    throw new Refusal(403, { error: "request_authority_mismatch" });
  }
  if (!/^(chunked)?$/i.test(headers["transfer-encoding"] ?? "")) throw new Error("unknown transfer coding");
  if (rawHeaders.length / 2 > MAX_HEADERS) throw failure("middleware_cannot_inspect");
}

function answerOf({ json }: Refusal, { method, path, host, port }: Target, generation: Generation): string {
  const { failure_code, ...older } = json;
  const isNamed = json.error === "middleware_denied" || (generation === "streaming" && failure_code);
  const cause = isNamed ? { ...json, middleware: MIDDLEWARE_KEY } : older;
  return JSON.stringify({ ...cause, policy: POLICY, layer: "l7", method, path, host, port, binary: "" });
}

/**
 * Plays one sandbox's OpenShell supervisor: an HTTP proxy that shows each request to a middleware.
 * It does not check which program connects, or a policy's rules beyond the host.
 *
 * @example
 * const supervisor = await startSupervisor({ port: server.port, upstreams: { "api.github.com": github.url } });
 * const { stdout } = await supervisor.run("curl", ["-s", "https://api.github.com/repos/acme/web"]);
 */
export async function startSupervisor(options: SupervisorOptions): Promise<Supervisor> {
  const { credentials = {}, sandboxId = "sb-1", sandbox = "demo", allowEncodedSlash = true } = options;
  const upstreams = new Map(Object.entries(options.upstreams));
  for (const url of upstreams.values()) {
    if (new URL(url).hostname !== "127.0.0.1") throw new Error(`${url} is not a stand-in on 127.0.0.1`);
  }
  const middleware = await registerMiddleware(options.port, options);
  const { generation } = middleware;
  const enqueue = createQueue(generation);
  const passages: Passage[] = [];

  async function handle(target: Target, request: IncomingMessage, response: ServerResponse): Promise<void> {
    const passage: Passage = { ...target };
    passages.push(passage);
    const headers = pairsOf(request.rawHeaders);
    const hangUp = new AbortController();
    response.once("close", () => hangUp.abort());
    const buffered = target.scheme === "http" || request.httpVersion === "1.0";
    const shown = { sandboxId, sandbox, target, headers: visible(headers), buffered, signal: hangUp.signal };
    const inbound = { ...shown, ...bodyOf(request) };
    try {
      checkHead(target, request);
      const admitted = await enqueue(() => middleware.inspect(inbound));
      await forward(
        { url: upstreams.get(target.host) ?? "", target, headers, credentials },
        admitted,
        response,
      );
    } catch (error) {
      if (!(error instanceof Refusal) || response.headersSent) throw error;
      passage.refusal = error.message;
      const answer = answerOf(error, target, generation);
      response.writeHead(error.status, {
        "Content-Type": "application/json",
        "Content-Length": Buffer.byteLength(answer),
        "X-OpenShell-Policy": POLICY,
        Connection: "close",
      });
      response.write(answer);
    }
    // Closing on an unread upload would reset the connection, and the answer might be lost with it.
    for await (const _ of inbound.body);
    response.end();
  }

  const authority = createAuthority();
  const proxy = await startProxy({
    authority,
    allowEncodedSlash,
    login: options.proxyLogin,
    admits: (host) => upstreams.has(host),
    handle: (target, request, response) =>
      void handle(target, request, response).catch(() => response.destroy()),
  });
  const inside = createSandbox(proxy.url, authority.pem, credentials);
  const dispatcher = new ProxyAgent({ uri: proxy.url, requestTls: { ca: authority.pem } });
  const proxiedFetch: typeof undiciFetch = (input, init) => undiciFetch(input, { ...init, dispatcher });

  return {
    ...inside,
    generation,
    passages,
    fetch: proxiedFetch as unknown as typeof fetch,
    async close() {
      await Promise.all([dispatcher.destroy(), proxy.close()]);
      middleware.close();
      rmSync(inside.home, { recursive: true, force: true, maxRetries: 3 });
    },
  };
}
