import type { Socket } from "node:net";

export interface Connection {
  /** Says that it carried a call which passed authentication. */
  markUsed(): void;
}

export interface Connections {
  add(socket: Socket): void;
  /** Finds a connection by its peer, since TLS and HTTP/2 wrap its socket. */
  of(socket: Socket): Connection | undefined;
  destroyAll(): void;
}

interface Tracked extends Connection {
  readonly socket: Socket;
  /** Counts calls, not time. Zero until the first. */
  lastUse: number;
}

function peerOf(socket: Socket): string {
  return `${socket.localAddress} ${socket.remoteAddress} ${socket.remotePort}`;
}

/**
 * Keeps at most `max` connections. An idle one is never closed for its idleness, but a newcomer past the
 * limit displaces the one unused for longest, so that silent connections cannot lock sandboxes out.
 */
export function createConnections(max: number): Connections {
  const open = new Map<string, Tracked>();
  let uses = 0;

  function displaceOne(): void {
    const [peer, { socket }] = [...open].reduce((a, b) => (b[1].lastUse < a[1].lastUse ? b : a));
    open.delete(peer);
    socket.destroy();
  }

  return {
    add(socket) {
      if (open.size >= max) displaceOne();
      const peer = peerOf(socket);
      const tracked: Tracked = { socket, lastUse: 0, markUsed: () => void (tracked.lastUse = ++uses) };
      open.set(peer, tracked);
      socket.on("close", () => open.get(peer) === tracked && open.delete(peer));
    },
    of: (socket) => open.get(peerOf(socket)),
    destroyAll: () => open.forEach(({ socket }) => socket.destroy()),
  };
}
