// The preview release's design, with no classifier: a hash and a log line for each request, a held call
// for each approval, and a JSON file rewritten at each change. It is spared the preview's other work too:
// it parses no body and checks no signature. Nothing is synced to disk.
import { hash } from "node:crypto";
import { readFileSync, renameSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { PENDING } from "./protocol.ts";

const PENDING_READ_GAP_MS = 100;

export interface Head {
  readonly context: { readonly sandboxId: string; readonly sandbox: string };
  readonly target: Readonly<Record<"method" | "host" | "path" | "query", string>>;
}

export interface Verdict {
  readonly reasonCode: string;
  readonly metadata: Readonly<Record<string, string>>;
}

export interface Entry {
  readonly sandboxId: string;
  readonly operation: string;
  readonly resource: string;
  readonly description: string;
  readonly createdAt: number;
  status: "pending" | "approved";
  approvalId?: string;
  receiptId?: string;
  decidedAt?: number;
}

interface PendingRow {
  readonly id: string;
  readonly fields: { readonly RequestHash: string };
}

interface Answer {
  readonly approval_id: string;
  readonly receipt: { readonly body: { readonly receipt_id: string } };
}

export function log(event: string, fields: object): void {
  process.stdout.write(`${JSON.stringify({ ts: new Date().toISOString(), event, ...fields })}\n`);
}

export function hashOf({ context, target }: Head, body: Uint8Array): string {
  const { method, host, path, query } = target;
  return hash("sha256", [context.sandboxId, method, host, path, query, hash("sha256", body)].join("\n"));
}

export function entryOf({ context, target: { method, host, path } }: Head): Entry {
  const about = { operation: `http.${method}`, resource: path, description: `${method} ${host}${path}` };
  return { sandboxId: context.sandboxId, ...about, createdAt: Date.now(), status: "pending" };
}

export function createGate(stateFile: string, okedUrl: string): (head: Head, body: Uint8Array) => Verdict {
  const entries = new Map(JSON.parse(readFileSync(stateFile, "utf8")) as [string, Entry][]);
  const headers = {
    authorization: `Bearer ${process.env["OKED_API_KEY"]}`,
    "content-type": "application/json",
  };
  let isSeeking = false;

  function save(): void {
    writeFileSync(`${stateFile}.tmp`, JSON.stringify([...entries]), { mode: 0o600 });
    renameSync(`${stateFile}.tmp`, stateFile);
  }

  /** An approval's id is first seen in the pending list. As in our gate, a burst of them shares one read. */
  async function seekIds(): Promise<void> {
    if (isSeeking) return;
    isSeeking = true;
    await sleep(PENDING_READ_GAP_MS);
    isSeeking = false;
    const rows = (await (await fetch(`${okedUrl}/api/v1/pending`, { headers })).json()) as PendingRow[];
    for (const { id, fields } of rows) {
      const entry = entries.get(fields.RequestHash);
      if (!entry || entry.approvalId) continue;
      entry.approvalId = id;
      save();
    }
  }

  async function ask(requestHash: string, entry: Entry): Promise<void> {
    const { operation, resource, description, createdAt } = entry;
    log("approval_requested", { requestHash, operation, resource, tier: "review" });
    const body = JSON.stringify({
      action: operation,
      description,
      tier: "review",
      nonce: requestHash,
      fields: { Title: description, Target: resource, RequestHash: requestHash },
      metadata: { source: "openshell", requestHash, ...entry },
    });
    const held = await fetch(`${okedUrl}/api/v1/approve`, { method: "POST", headers, body });
    log("approval_created", { requestHash, approvalId: null, msFromStart: Date.now() - createdAt });
    void seekIds();
    const { approval_id: approvalId, receipt } = (await held.json()) as Answer;
    const decided = { approvalId, receiptId: receipt.body.receipt_id };
    Object.assign(entry, decided, { status: "approved", decidedAt: Date.now() });
    save();
    log("approval_decided", { requestHash, ...decided, decision: "approved" });
  }

  return (head, body) => {
    const started = performance.now();
    const requestHash = hashOf(head, body);
    const { method, path } = head.target;
    const isGated = method !== "GET" && (path.endsWith("/merge") || path.endsWith("/pulls"));
    const found = isGated ? entries.get(requestHash) : undefined;
    const isGranted = found?.status === "approved";
    if (isGranted) {
      entries.delete(requestHash);
      save();
    } else if (isGated && !found) {
      const entry = entryOf(head);
      entries.set(requestHash, entry);
      save();
      setImmediate(() => void ask(requestHash, entry));
    }

    const reasonCode = isGated && !isGranted ? PENDING : "";
    const operation = `http.${method}`;
    const tier = isGated ? "review" : "safe";
    log("evaluate", {
      requestHash,
      sandbox: head.context.sandbox,
      sandboxId: head.context.sandboxId,
      operation,
      kind: method === "GET" ? "read" : "write",
      resource: null,
      tier,
      source: "default",
      rule: null,
      approvalId: found?.approvalId ?? null,
      retryOf: found?.approvalId ?? null,
      decision: reasonCode ? "deny" : "allow",
      reasonCode: reasonCode || null,
      via: isGranted ? "human" : undefined,
      receiptId: found?.receiptId ?? null,
      latencyMs: Math.round(performance.now() - started),
    });
    return { reasonCode, metadata: { operation, tier, request_hash: requestHash.slice(0, 16) } };
  };
}
