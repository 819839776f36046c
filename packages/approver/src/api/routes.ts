// OKed's API. A key raises and reads its own group's approvals. Nothing here decides one.
import { setImmediate as nextTurn } from "node:timers/promises";
import { RESPONSE_ALREADY_SENT } from "@hono/node-server/utils/response";
import { Hono } from "hono";
import * as z from "zod";
import type { Env, Services } from "../http/context.ts";
import { checked } from "../http/input.ts";
import { Refusal } from "../http/refusal.ts";
import { LIMITS } from "../limits.ts";
import type { Caller } from "../store/api-keys.ts";
import type { Approvals, Case, SettledCase } from "../store/approvals.ts";
import { apiWord, createHolder } from "./held-calls.ts";
import { readSubmission, timeSchema } from "./submission.ts";

/** Rows of the pending list that are read in one turn of the event loop. */
const LIST_BATCH = 200;

const historyQuery = z.object({
  since: timeSchema.default(0),
  limit: z.coerce.number().int().positive().default(LIMITS.apiHistoryRows),
});

function pendingRow({ approval, question: { action, description, tier, fields } }: Case): object {
  return { id: approval.id, action, description, tier, fields };
}

function historyRow(settled: SettledCase): object {
  const { createdAt, outcome } = settled.approval;
  return {
    ...pendingRow(settled),
    decision: apiWord(outcome.decision),
    decidedVia: outcome.channel,
    createdAt: new Date(createdAt).toISOString(),
    decidedAt: new Date(outcome.decidedAt).toISOString(),
  };
}

/** The list is never cut short: a gate that missed its approval in it would raise a second card. */
async function* pendingList(approvals: Approvals, group: string): AsyncGenerator<Uint8Array> {
  let before = Number.MAX_SAFE_INTEGER;
  for (let separator = "["; ; separator = ",") {
    const batch = approvals.pendingBefore(group, before, LIST_BATCH);
    const last = batch.at(-1);
    if (!last) return yield Buffer.from(separator === "[" ? "[]" : "]");
    yield Buffer.from(separator + JSON.stringify(batch.map(pendingRow)).slice(1, -1));
    before = last.n;
    await nextTurn();
  }
}

export function createApiRoutes({ store, desk, recognize }: Services): Hono<Env<{ caller: Caller }>> {
  const { apiKeys, approvals, ledger } = store;
  const hold = createHolder(desk);
  const api = new Hono<Env<{ caller: Caller }>>();

  api.use(async (c, next) => {
    const [, secret = ""] = /^Bearer +(\S+)$/i.exec(c.req.header("authorization") ?? "") ?? [];
    const caller = apiKeys.holder(secret);
    if (!caller) throw new Refusal("bad_key", "The API key is missing, wrong or revoked.");
    recognize(c.env.incoming.socket);
    c.set("caller", caller);
    await next();
  });

  api.post("/approve", async (c) => {
    const approval = desk.ask(c.var.caller, await readSubmission(c));
    if (!approval)
      throw new Refusal("too_many_pending", `This group has ${LIMITS.pending} approvals pending.`);
    hold(approval.id, c.env.outgoing);
    return RESPONSE_ALREADY_SENT;
  });

  api.get("/pending", (c) =>
    c.body(ReadableStream.from(pendingList(approvals, c.var.caller.group)), 200, {
      "content-type": "application/json",
    }),
  );

  api.get("/history", (c) => {
    const { since, limit } = checked(historyQuery, c.req.query());
    const rows = approvals.settledSince(c.var.caller.group, since, Math.min(limit, LIMITS.apiHistoryRows));
    return c.json(rows.map(historyRow));
  });

  api.get("/receipts/head", (c) => c.json(ledger.head(c.var.caller.group)));

  api.get("/receipts/:id", (c) => {
    const found = approvals.find(c.req.param("id"));
    if (found?.receipt && found.approval.group === c.var.caller.group) return c.json(found.receipt);
    throw new Refusal("not_found", "The approval is pending or unknown.");
  });

  // OKed's SDK calls these two. No rule decides anything here.
  api.post("/heartbeat", (c) => c.json({ ok: true }));
  api.get("/rules", (c) => c.json([]));
  return api;
}
