import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";

export interface Listener {
  readonly url: string;
  readonly stop: () => Promise<void>;
  readonly restart: () => Promise<void>;
}

/** An HTTP server that can go away and come back on the same port, as a service does in an outage. */
export async function listenOnLoopback(
  serve: (request: IncomingMessage, response: ServerResponse) => Promise<void>,
  wantedPort = 0,
): Promise<Listener> {
  const server = createServer((request, response) => void serve(request, response));
  const listen = (port: number): Promise<unknown> =>
    once(server.listen({ port, host: "127.0.0.1", backlog: 4096 }), "listening");
  await listen(wantedPort);
  const { port } = server.address() as AddressInfo;

  async function stop(): Promise<void> {
    if (!server.listening) return;
    server.close().closeAllConnections();
    await once(server, "close");
  }

  async function restart(): Promise<void> {
    await stop();
    await listen(port);
  }

  return { url: `http://127.0.0.1:${port}`, stop, restart };
}
