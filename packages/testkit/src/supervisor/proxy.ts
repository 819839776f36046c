// The listener: CONNECT with TLS ended here, and plain requests in absolute form.
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import type { Duplex } from "node:stream";
import { createSecureContext, TLSSocket } from "node:tls";
import type { Authority } from "./certificates.ts";
import { canonicalPath, isValidQuery } from "./target.ts";
import type { Target } from "./types.ts";

export interface ProxyOptions {
  readonly authority: Authority;
  readonly allowEncodedSlash: boolean;
  /** `user:password`, when the proxy demands them. */
  readonly login: string | undefined;
  admits(host: string): boolean;
  handle(target: Target, request: IncomingMessage, response: ServerResponse): void;
}

export interface Proxy {
  readonly url: string;
  close(): Promise<void>;
}

export async function startProxy(options: ProxyOptions): Promise<Proxy> {
  const tunnels = new WeakMap<Duplex, URL>();
  const sockets = new Set<Duplex>();

  /** The answer of the network policy, when it is no. */
  function rejection(origin: URL | null, { headers }: IncomingMessage): string | undefined {
    const answer = (status: string, error: string, header = ""): string => {
      const body = JSON.stringify({ error, host: origin?.hostname });
      const head = `Content-Type: application/json\r\nContent-Length: ${body.length}\r\nConnection: close`;
      return `HTTP/1.1 ${status}\r\n${header}${head}\r\n\r\n${body}`;
    };
    if (options.login && headers["proxy-authorization"] !== `Basic ${btoa(options.login)}`) {
      return answer("407 Proxy Authentication Required", "proxy_login", "Proxy-Authenticate: Basic\r\n");
    }
    return origin && options.admits(origin.hostname) ? undefined : answer("403 Forbidden", "policy_denied");
  }

  function onRequest(request: IncomingMessage, response: ServerResponse): void {
    const { socket, url = "", method = "" } = request;
    const [, absolute = "", rawPath, query = ""] = /^(http:\/\/[^/?]+)?([^?]*)(?:\?(.*))?$/s.exec(url) ?? [];
    const origin = tunnels.get(socket) ?? URL.parse(absolute);
    const rejected = tunnels.has(socket) ? undefined : rejection(origin, request);
    if (rejected || !origin) return void socket.end(rejected ?? "");
    const path = canonicalPath(rawPath || "/", options.allowEncodedSlash);
    if (!path || !isValidQuery(query)) return void socket.destroy();
    const scheme = origin.protocol.slice(0, -1);
    const port = Number(origin.port || (scheme === "https" ? 443 : 80));
    options.handle({ scheme, host: origin.hostname, port, method, path, query }, request, response);
  }

  // Node answers `Expect: 100-continue` by itself, as OpenShell does.
  const server = createServer({ requestTimeout: 0, keepAliveTimeout: 60_000 }, onRequest);
  server.on("clientError", (_, socket) => socket.destroy());
  server.on("connection", (socket) => sockets.add(socket.once("close", () => sockets.delete(socket))));
  server.on("connect", (request, socket) => {
    socket.on("error", () => {});
    const origin = URL.parse(`https://${request.url}`);
    const rejected = rejection(origin, request);
    if (rejected || !origin) return void socket.end(rejected);
    socket.write("HTTP/1.1 200 Connection Established\r\n\r\n");
    const secureContext = createSecureContext(options.authority.issue(origin.hostname));
    const inside = new TLSSocket(socket, { isServer: true, secureContext, ALPNProtocols: ["http/1.1"] });
    tunnels.set(inside, origin);
    server.emit("connection", inside);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  const login = options.login?.split(":").map(encodeURIComponent).join(":");
  return {
    url: `http://${login ? `${login}@` : ""}127.0.0.1:${(server.address() as AddressInfo).port}`,
    async close() {
      const closed = once(server.close(), "close");
      for (const socket of sockets) socket.destroy();
      await closed;
    },
  };
}
