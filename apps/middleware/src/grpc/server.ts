import { setMaxListeners } from "node:events";
import { createSecureServer, createServer, type ServerHttp2Session } from "node:http2";
import type { Server } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import type { Address } from "../config/address.ts";
import { type Limits, WINDOW_BYTES } from "../limits.ts";
import { listen } from "../listen.ts";
import { createConnections } from "../connections.ts";
import { createDispatch, type DispatchOptions } from "./dispatch.ts";

export interface GrpcServerOptions extends Omit<DispatchOptions, "draining"> {
  readonly listen: Address;
  /** PEM. */
  readonly tls?: { readonly cert: string; readonly key: string } | undefined;
}

export interface GrpcServer {
  readonly address: Address;
  /** Takes no new call, lets those in flight finish for up to `ms`, and cuts off the rest. */
  drain(ms: number): Promise<void>;
}

function createHttp2Server(tls: GrpcServerOptions["tls"], limits: Limits): Server {
  const options = {
    settings: { initialWindowSize: WINDOW_BYTES, maxConcurrentStreams: limits.callsPerConnection },
    // In megabytes. Node's 10 would reset a supervisor with a few large bodies; our budget is the limit.
    maxSessionMemory: Math.ceil(limits.memoryBytes / 1e6) + 10,
    // A supervisor may end every hook with a reset. By default the 1,000th would close its connection.
    streamResetBurst: 100_000,
    streamResetRate: 100_000,
    // Frees the connections of machines that have vanished.
    keepAlive: true,
    keepAliveInitialDelay: 60_000,
  };
  return tls
    ? createSecureServer({ ...options, ...tls, handshakeTimeout: limits.stallMs })
    : createServer(options);
}

export async function startGrpcServer(options: GrpcServerOptions): Promise<GrpcServer> {
  const draining = new AbortController();
  // Each health watch listens for the drain.
  setMaxListeners(0, draining.signal);
  const dispatch = createDispatch({ ...options, draining: draining.signal });
  const connections = createConnections(options.limits.connections);
  const sessions = new Set<ServerHttp2Session>();

  const server = createHttp2Server(options.tls, options.limits);
  server.prependListener("connection", (socket) => connections.add(socket));
  server.on("session", (session: ServerHttp2Session) => {
    const connection = connections.of(session.socket);
    if (!connection) return session.destroy();
    sessions.add(session);
    session.setLocalWindowSize(WINDOW_BYTES);
    session.on("stream", (stream, headers) => dispatch(stream, headers, connection));
    session.on("close", () => sessions.delete(session));
  });

  return {
    address: await listen(server, options.listen, "listen"),
    async drain(ms) {
      draining.abort();
      server.close();
      await Promise.race([Promise.all([...sessions].map(finish)), sleep(ms)]);
      connections.destroyAll();
    },
  };
}

/** Resolves when the session's last call has ended. */
function finish(session: ServerHttp2Session): Promise<void> {
  return new Promise((resolve) => session.once("close", resolve).close());
}
