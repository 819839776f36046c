import { hash } from "node:crypto";
import { createCard } from "@oked-openshell/card";
import { higherTier } from "@oked-openshell/classifier";
import type { ApprovalRequest } from "@oked-openshell/client";
import { type Entry, ENTRY_TTL_MS, type Question } from "@oked-openshell/retry-state";
import { Assessment } from "./assessment.ts";
import { type Context, forLog } from "./context.ts";
import { msSince } from "./time.ts";
import type { Sandbox } from "./types.ts";

/** Signed into each receipt. */
export const SOURCE = "openshell";
/** Past this a card goes out with what is known, rather than leave the agent waiting on no card. */
const MAX_CARD_LOOKUP_MS = 15_000;

/** The request behind an approval. It lives in memory only, and only until the card exists. */
export interface Subject {
  readonly assessment: Assessment;
  readonly sandbox: Sandbox;
}

/** Words the approval afresh for each try, since each has its own deadline. */
export type Draft = () => { readonly question: Question; readonly request: ApprovalRequest };

/** Does the lookups that were left for after the reply. Undefined means that no person is needed after all. */
export async function prepare(context: Context, entry: Entry, subject: Subject): Promise<Draft | undefined> {
  const { settings, log } = context;
  const { requestHash, sandboxId, group } = entry;
  const started = performance.now();
  const from = subject.assessment.ruling.tier;
  // The card must show today's head, because that is the commit that will be pinned.
  const assessment = subject.assessment.merges
    ? new Assessment(context, subject.assessment.request, { freshPulls: true })
    : subject.assessment;
  await assessment.lookUp(MAX_CARD_LOOKUP_MS, (standing) => standing !== "passes");

  const { request, ruling } = assessment;
  const operation = forLog(ruling.operation);
  const passes = assessment.standing === "passes";
  const tier = passes ? ruling.tier : higherTier(ruling.tier, "review");
  if (passes || tier !== from) log("reclassified", { requestHash, operation, from, tier });
  if (passes) return undefined;

  const place = ruling.resource?.toLowerCase() ?? request.host + request.path;
  const topic = hash("sha256", JSON.stringify([sandboxId, ruling.operation, place]));
  const refusedAt = (await context.store.lastRefusal(topic)) ?? entry.refusedAt;
  const pins = ruling.effects.flatMap((effect) => (effect.pin ? [effect.pin.commit] : []));
  log("approval_requested", {
    requestHash,
    operation,
    resource: ruling.resource && forLog(ruling.resource),
    tier,
    approverGroup: group,
    enrichMs: msSince(started),
    pullFound:
      pins.length > 0 ? ruling.effects.every(({ pin, scope }) => !pin || Boolean(scope.base)) : undefined,
  });

  return () => {
    const askedAt = context.now();
    const deadline = Math.round(askedAt + settings.pendingWindowMs);
    const sandbox = subject.sandbox.name || sandboxId;
    const wasRefused = refusedAt !== null && askedAt - refusedAt < ENTRY_TTL_MS;
    const card = createCard({
      request,
      action: { ...ruling, tier },
      sandbox,
      deadline,
      volatileHeaders: settings.volatileHeaders,
      ...(wasRefused && { refusedMsAgo: askedAt - refusedAt }),
    });
    const { operation, resource, description } = card;
    return {
      question: { operation, resource, description, topic, pins, askedAt, deadline },
      request: {
        action: operation,
        description,
        tier,
        fields: { ...card.fields, RequestHash: requestHash },
        nonce: requestHash,
        marker: entry.marker,
        metadata: {
          source: SOURCE,
          origin: SOURCE,
          operation,
          kind: ruling.kind,
          resource,
          summary: description,
          fields: card.values,
          requestHash,
          sandboxId,
          sandbox,
          scope: "once",
          tier,
          approverGroup: group,
          classification: ruling.source,
          rules: [...new Set(ruling.effects.flatMap((effect) => effect.rule ?? []))],
          ...(settings.sendWholeRequest && { request: card.request }),
        },
      },
    };
  };
}
