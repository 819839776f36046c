import { once } from "node:events";
import { createServer, type RequestListener, type Server } from "node:http";
import type { AddressInfo, Socket } from "node:net";
import { LIMITS } from "../limits.ts";

export interface Address {
  readonly host: string;
  readonly port: number;
}

const SERVER_OPTIONS = {
  requestTimeout: LIMITS.requestMs,
  headersTimeout: LIMITS.requestMs,
  connectionsCheckingInterval: LIMITS.requestMs / 6,
  // Longer than a proxy keeps an idle connection, or it would send a request down one that we are closing.
  keepAliveTimeout: 65_000,
};

/** A gate that restarts may open thousands of calls at once. */
const BACKLOG = 4096;

export interface Listeners {
  /** Resolves with the port. */
  open(address: Address, handle: RequestListener): Promise<number>;
  /** A connection that has shown a key or a session is never closed to make room. */
  readonly recognize: (socket: Socket) => void;
  /** Drops every connection. A held call's approval stays open. */
  close(): Promise<void>;
}

export function createListeners(onError: (error: Error) => void): Listeners {
  const servers: Server[] = [];
  const strangers = new Set<Socket>();

  function admit(socket: Socket): void {
    strangers.add(socket.once("close", () => strangers.delete(socket)));
    const [oldest] = strangers;
    if (oldest && strangers.size > LIMITS.strangers) strangers.delete(oldest.destroy());
  }

  return {
    async open(address, handle) {
      const server = createServer(SERVER_OPTIONS, handle).on("connection", admit);
      await once(server.listen({ ...address, backlog: BACKLOG }), "listening");
      servers.push(server.on("error", onError));
      return (server.address() as AddressInfo).port;
    },
    recognize: (socket) => void strangers.delete(socket),
    async close() {
      const closed = servers.map((server) => once(server.close(), "close"));
      for (const server of servers) server.closeAllConnections();
      await Promise.all(closed);
    },
  };
}
