import { createServer, type ServerResponse } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import type { Store } from "@oked-openshell/retry-state";
import type { Address } from "../config/address.ts";
import { createConnections } from "../connections.ts";
import { listen } from "../listen.ts";
import type { Logger } from "./logger.ts";
import type { Metrics, Readings } from "./metrics.ts";

/** Below the second that a Kubernetes probe waits. */
const STORE_WAIT_MS = 800;
/** A few probes and scrapers. */
const MAX_CONNECTIONS = 64;

export interface EndpointOptions {
  readonly listen: Address;
  readonly metrics: Metrics;
  readonly logger: Logger;
  readonly store: Store;
  /** False before the gate takes calls, and once it drains. */
  readonly isServing: () => boolean;
}

function send(response: ServerResponse, status: number, body: string, type = "text/plain"): void {
  response.writeHead(status, { "content-type": type, "cache-control": "no-store" }).end(body);
}

/** Serves /healthz, /readyz and /metrics until the process ends, and resolves with its address. */
export function startEndpoints(options: EndpointOptions): Promise<Address> {
  const { metrics, logger, store, isServing } = options;
  let counting: Promise<Readings["store"]> | undefined;

  /** Probes that come together share one question to the store. */
  function count(): Promise<Readings["store"]> {
    counting ??= Promise.race([store.count(), sleep(STORE_WAIT_MS, undefined)])
      .catch(() => undefined)
      .finally(() => (counting = undefined));
    return counting;
  }

  async function answer(path: string | undefined, response: ServerResponse): Promise<void> {
    if (path === "/healthz") return send(response, 200, "ok\n");
    if (path === "/readyz") {
      if (!isServing()) return send(response, 503, "starting or stopping\n");
      return (await count()) ? send(response, 200, "ready\n") : send(response, 503, "the store is down\n");
    }
    if (path !== "/metrics") return send(response, 404, "Try /healthz, /readyz or /metrics.\n");
    const text = await metrics.render({ store: await count(), droppedLines: logger.dropped });
    send(response, 200, text, metrics.contentType);
  }

  const connections = createConnections(MAX_CONNECTIONS);
  const server = createServer((request, response) => {
    connections.of(request.socket)?.markUsed();
    answer(request.url?.split("?")[0], response).catch(() => response.destroy());
  });
  server.on("connection", (socket) => connections.add(socket));
  return listen(server, options.listen, "metrics.listen");
}
