import { toRawRequest } from "@oked-openshell/classifier";
import { createOkedClient } from "@oked-openshell/client";
import { createGithubFacts } from "@oked-openshell/github-facts";
import { createMemoryStore, type Store } from "@oked-openshell/retry-state";
import { compileRules, ruleSchema } from "@oked-openshell/rules";
import { startOked } from "@oked-openshell/testkit/oked";
import { expect, onTestFinished } from "vitest";
import { createGate, REASONS } from "../src/index.ts";

export const MINUTE = 60_000;

export const api = (method: string, path: string, body?: unknown, headers = {}) =>
  toRawRequest({ method, url: `https://api.github.com/repos/acme/web${path}`, body, headers });

export const MERGE = api("PUT", "/pulls/42/merge", { merge_method: "squash" });
export const openIssue = (title: string) => api("POST", "/issues", { title });

const SETTINGS = {
  pendingWindowMs: 10 * MINUTE,
  grantValidMs: 5 * MINUTE,
  statusCheckTimeoutMs: 5000,
  lookupWaitMs: 5000,
  maxOpenPerSandbox: 10,
  volatileHeaders: [],
  requireReceipt: true,
  acceptRuleApprovals: false,
  sendWholeRequest: false,
};

/** A real gate, client and store beside the OKed stand-in, on a clock that the test can move. */
export async function startGate({
  settings = {},
  rules = [],
  github,
  service = {},
  wrapClient = (client) => client,
  store = createMemoryStore() as Store,
} = {}) {
  let offset = 0;
  const now = () => Date.now() + offset;
  const oked = await startOked({ now, ...service });
  const logs = [];

  async function boot() {
    const client = createOkedClient({ apiUrl: oked.url, apiKey: oked.apiKey, client: "test/1" });
    const facts = createGithubFacts({
      apiUrl: github?.url ?? oked.url,
      token: github?.token,
      lookupTimeoutMs: 10_000,
      protectedBranches: ["main"],
      now,
    });
    const gate = createGate({
      settings: { ...SETTINGS, ...settings },
      classifier: {},
      rules: compileRules(rules.map((rule) => ruleSchema.parse(rule))),
      github: facts,
      store,
      groupOf: () => "team",
      clients: new Map([["team", wrapClient(client)]]),
      log: (event, fields) => logs.push({ event, ...fields }),
      now,
    });
    await gate.start();
    let stopping;
    return {
      gate,
      stop: () => (stopping ??= gate.close().then(() => Promise.all([client.close(), facts.close()]))),
    };
  }

  let running = await boot();
  onTestFinished(async () => {
    await running.stop();
    await oked.close();
  });

  const it = {
    oked,
    logs,
    store,
    now,
    advance: (minutes: number) => void (offset += minutes * MINUTE),
    stop: () => running.stop(),
    restart: async () => void (running = await running.stop().then(boot)),
    evaluate: (request = MERGE, { id = "sb-1", ...rest } = {}) =>
      running.gate.evaluate({ request, sandbox: { id, name: "demo" }, ...rest }),
    early: (request) => running.gate.evaluateEarly({ request, sandbox: { id: "sb-1", name: "demo" } }),
    /** The reason's short name, or `allowed`. */
    async try(request = MERGE, options = {}) {
      const { reasonCode } = await it.evaluate(request, options);
      return Object.keys(REASONS).find((name) => REASONS[name] === reasonCode) ?? "allowed";
    },
    events: (name: string) => logs.filter(({ event }) => event === name),
    logged: (name: string, count = 1) =>
      expect.poll(() => it.events(name).length).toBeGreaterThanOrEqual(count),
    /** Sends the request, and gives its card once the gate knows the card's id. */
    async raise(request = MERGE) {
      expect(await it.try(request)).toBe("pending");
      const approval = await oked.nextApproval();
      await expect.poll(() => logs.some(({ approvalId }) => approvalId === approval.id)).toBe(true);
      return approval;
    },
    /** Raises a card, decides it, and waits until the gate has taken the answer in. */
    async decide(decision, request = MERGE, how = {}) {
      const approval = await it.raise(request);
      oked.decide(approval.id, decision, how);
      await expect.poll(async () => (await store.count()).open).toBe(0);
      return approval;
    },
  };
  return it;
}
