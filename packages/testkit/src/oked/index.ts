import { EventEmitter, once } from "node:events";
import type { ServerResponse } from "node:http";
import { createLedger } from "./ledger.ts";
import { listenOnLoopback } from "./listener.ts";
import { createNotary } from "./notary.ts";
import { serve, type Service } from "./routes.ts";
import type { Endpoint, Fault, Oked, OkedOptions } from "./types.ts";

export type * from "./types.ts";

const DEFAULT_API_KEY = "ok_test_key";

/**
 * A stand-in for OKed's API, on a loopback port. Device pairing is left out, since nothing of ours pairs.
 *
 * @example
 * const oked = await startOked();
 * oked.fail("approve", { status: 504, afterCreating: true, times: 1 });
 * oked.decide((await oked.nextApproval()).id, "approved");
 */
export async function startOked(options: OkedOptions = {}): Promise<Oked> {
  const { apiKeys = [DEFAULT_API_KEY], now = () => Date.now(), windowMs = 600_000 } = options;
  const notary = createNotary(now);
  const ledger = createLedger(notary, now, windowMs);
  const held = new Set<ServerResponse>();
  const faults = new Map<Endpoint, Fault>();
  const calls = { approve: 0, pending: 0, history: 0, receipt: 0, head: 0, keys: 0, health: 0, sdk: 0 };
  const arrivals = new EventEmitter().setMaxListeners(0);
  let taken = 0;

  const service: Service = {
    options,
    apiKeys,
    ledger,
    notary,
    held,
    meet(endpoint) {
      calls[endpoint]++;
      const fault = faults.get(endpoint) ?? {};
      if (fault.times === 0) return {};
      if (fault.times) faults.set(endpoint, { ...fault, times: fault.times - 1 });
      return fault;
    },
    raised(approval) {
      arrivals.emit("approval");
      const decision = oked.onApproval?.(approval);
      if (typeof decision === "string") ledger.decide(approval.id, decision);
    },
  };

  const listener = await listenOnLoopback(
    (request, response) => serve(service, request, response),
    options.port,
  );

  const oked: Oked = {
    ...listener,
    apiKey: apiKeys[0] ?? DEFAULT_API_KEY,
    approvals: ledger.approvals,
    keys: notary.keys,
    calls,
    onApproval: options.onApproval,
    pending: () => ledger.pending(),
    async nextApproval(timeoutMs = 30_000) {
      const signal = AbortSignal.timeout(timeoutMs);
      let next;
      while (!(next = ledger.approvals[taken])) {
        await once(arrivals, "approval", { signal }).catch(() => {
          throw new Error(`No approval was raised in ${timeoutMs} ms`);
        });
      }
      taken++;
      return next;
    },
    decide: (id, decision, how) => ledger.decide(id, decision, how),
    head: (apiKey) => notary.head(apiKey ?? oked.apiKey),
    rotateKey: () => notary.rotateKey(),
    fail: (endpoint, fault) => void faults.set(endpoint, fault),
    heal: (endpoint) => (endpoint ? void faults.delete(endpoint) : faults.clear()),
    dropHeldCalls: () => held.forEach((response) => response.destroy()),
    async close() {
      ledger.close();
      await oked.stop();
    },
  };
  return oked;
}
