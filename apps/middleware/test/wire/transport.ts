import type { Evaluation, Verdict } from "@oked-openshell/gate";
import { onTestFinished, vi } from "vitest";
import { createBudget } from "../../src/budget.ts";
import type { Authenticate } from "../../src/grpc/auth.ts";
import { startGrpcServer } from "../../src/grpc/server.ts";
import { createStreamingHook } from "../../src/hooks/streaming.ts";
import { createUnaryHook } from "../../src/hooks/unary.ts";
import { LIMITS, type Limits } from "../../src/limits.ts";

export const ALLOW: Verdict = {
  reasonCode: null,
  operation: "github.pulls.merge",
  tier: "high_stakes",
  requestHash: "0123456789abcdef".repeat(4),
  approvalId: "approval-1",
  receiptId: null,
};
export const REFUSE: Verdict = { ...ALLOW, reasonCode: "oked_request_cannot_be_inspected_do_not_retry" };

/** The real server and hooks in this process, with small limits if need be, over a gate that a test scripts. */
export async function startTransport(options: Partial<Limits> & { authenticate?: Authenticate } = {}) {
  const limits = { ...LIMITS, ...options };
  const log = vi.fn();
  const gate = {
    evaluate: vi.fn(async ({ request }: Evaluation) => (request.body === "unseen" ? REFUSE : ALLOW)),
    evaluateEarly: vi.fn(async ({ request }: Evaluation) => (request.method === "GET" ? ALLOW : undefined)),
    start: async () => 0,
    close: async () => {},
  };
  const memory = createBudget(limits.memoryBytes);
  const room = { memory, disk: createBudget(limits.spoolBytes), maxSpooledBytes: limits.spooledBodyBytes };
  const server = await startGrpcServer({
    listen: { host: "127.0.0.1", port: 0 },
    authenticate: options.authenticate,
    handlers: {
      describe: () => ({ name: "test" }),
      validateConfig: () => ({ valid: true }),
      evaluate: createUnaryHook(gate, log),
      hook: createStreamingHook({ gate, log, requestOptions: {}, ...room }),
    },
    memory,
    limits,
    log,
  });
  onTestFinished(() => server.drain(0));
  return { port: server.address.port, gate, log, server };
}
