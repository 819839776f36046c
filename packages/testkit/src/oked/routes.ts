import type { IncomingMessage, ServerResponse } from "node:http";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import canonicalize from "canonicalize";
import { httpWord, type Ledger } from "./ledger.ts";
import { iso, type Notary } from "./notary.ts";
import type { Approval, ApprovalBody, Endpoint, Fault, Json, OkedOptions } from "./types.ts";

const RECEIPTS = "GET /api/v1/receipts/";
const ENDPOINTS: Readonly<Record<string, Endpoint>> = {
  "POST /api/v1/approve": "approve",
  "GET /api/v1/pending": "pending",
  "GET /api/v1/history": "history",
  "GET /api/v1/receipts/head": "head",
  "GET /.well-known/oked-receipt-keys.json": "keys",
  "GET /health": "health",
  "POST /api/v1/heartbeat": "sdk",
  "GET /api/v1/rules": "sdk",
};
const TIERS = ["safe", "warning", "review", "high_stakes"];
const JSON_TYPE = { "content-type": "application/json" };

export interface Service {
  readonly options: OkedOptions;
  readonly apiKeys: readonly string[];
  readonly ledger: Ledger;
  readonly notary: Notary;
  readonly held: Set<ServerResponse>;
  /** Counts the call, and returns the fault that it meets. */
  meet(endpoint: Endpoint): Fault;
  raised(approval: Approval): void;
}

export async function serve(
  service: Service,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  const url = new URL(request.url ?? "/", "http://oked.test");
  const route = `${request.method} ${url.pathname}`;
  const endpoint = ENDPOINTS[route] ?? (route.startsWith(RECEIPTS) ? "receipt" : undefined);
  const body = await text(request).catch(() => "");
  if (!endpoint) return reply(response, 404, { error: "Not found" });

  const fault = service.meet(endpoint);
  if (fault.delayMs) await sleep(fault.delayMs, undefined, { ref: false });
  if (!fault.afterCreating && strike(fault, response)) return;
  if (fault.withholdHeaders && endpoint !== "approve") return;
  if (endpoint === "keys") return reply(response, 200, { keys: service.notary.keys });
  if (endpoint === "health") return reply(response, 200, { ok: true });

  const apiKey = service.apiKeys.find((key) => request.headers.authorization === `Bearer ${key}`);
  if (apiKey === undefined) return reply(response, 401, { error: "Invalid API key" });
  const { ledger, notary, options } = service;

  switch (endpoint) {
    case "approve":
      return approve(service, apiKey, body, fault, response);
    case "pending": {
      const newestFirst = ledger.pending(apiKey).reverse();
      return reply(response, 200, newestFirst.slice(0, options.pendingListCap ?? 200).map(pendingRow));
    }
    case "history": {
      const since = Date.parse(url.searchParams.get("since") ?? iso(0));
      if (Number.isNaN(since)) return reply(response, 400, { error: "Invalid since" });
      const limit = Math.min(Number(url.searchParams.get("limit") ?? 200), options.historyPageCap ?? 200);
      return reply(response, 200, ledger.history(apiKey, since, limit).map(historyRow));
    }
    case "receipt": {
      const approval = ledger.get(route.slice(RECEIPTS.length));
      const receipt = approval?.apiKey === apiKey && approval.receipt;
      return receipt ? reply(response, 200, receipt) : reply(response, 404, { error: "Not found" });
    }
    case "head":
      return reply(response, 200, notary.head(apiKey));
    case "sdk":
      return reply(response, 200, []);
  }
}

async function approve(
  service: Service,
  apiKey: string,
  json: string,
  fault: Fault,
  response: ServerResponse,
): Promise<void> {
  const { ledger, held, options } = service;
  const body = parseApproval(json);
  if (!body) return reply(response, 400, { error: "Invalid request" });
  if (options.maxPending !== undefined && ledger.pending(apiKey).length >= options.maxPending) {
    return reply(response, 429, { error: "Too many pending approvals" });
  }

  const { approval, answered } = ledger.raise(apiKey, body);
  service.raised(approval);
  if (strike(fault, response) || response.destroyed) return;

  response.setHeader("content-type", JSON_TYPE["content-type"]);
  if (!fault.withholdHeaders) response.flushHeaders();
  const heartbeat = setInterval(
    () => response.headersSent && response.write(" "),
    options.heartbeatMs ?? 25_000,
  );
  held.add(response);
  response.once("close", () => {
    clearInterval(heartbeat);
    held.delete(response);
  });
  const answer = await answered;
  clearInterval(heartbeat);
  response.end(JSON.stringify(answer));
}

function parseApproval(json: string): ApprovalBody | undefined {
  try {
    const body = JSON.parse(json) as ApprovalBody;
    canonicalize(body); // What could not be signed later is refused now.
    const texts: unknown[] = [body.action, ...Object.values(body.fields ?? {})];
    const valid = body.action && texts.every((value) => typeof value === "string");
    return valid && TIERS.includes(body.tier ?? "review") ? body : undefined;
  } catch {
    return undefined;
  }
}

/** True if the fault has ended the call. */
function strike({ drop, status, headers, body }: Fault, response: ServerResponse): boolean {
  if (drop) response.destroy();
  else if (status)
    response.writeHead(status, { ...JSON_TYPE, ...headers }).end(body ?? '{"error":"Injected"}');
  return Boolean(drop || status);
}

function reply(response: ServerResponse, status: number, value: unknown): void {
  response.writeHead(status, JSON_TYPE).end(JSON.stringify(value));
}

function pendingRow({ id, action, description, tier, fields }: Approval): Json {
  return { id, action, description, tier, fields };
}

function historyRow({ id, action, tier, fields, decision, createdAt, decidedAt }: Approval): Json {
  const times = { createdAt: iso(createdAt), decidedAt: iso(decidedAt ?? createdAt) };
  const decidedVia = decision === "timed_out" ? null : "telegram";
  return { id, action, tier, fields, decision: httpWord(decision), decidedVia, ...times };
}
