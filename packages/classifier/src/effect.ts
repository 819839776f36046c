import { Risk } from "./risk.ts";
import { higherTier, isAbove } from "./tiers.ts";
import type { Action, Effect, Tier } from "./types.ts";

const NONE: readonly never[] = Object.freeze([]);
const EMPTY = Object.freeze({});

export type Draft = Pick<Effect, "operation" | "kind" | "summary" | "source"> &
  Partial<Omit<Effect, "tier" | "bestCase" | "worstCase" | "floor" | "notes">>;

/** Every effect gets its keys in one order, which keeps the code that reads them fast. */
export function createEffect(draft: Draft, risk: Risk): Effect {
  const effect: { -readonly [Key in keyof Effect]: Effect[Key] } = {
    operation: draft.operation,
    aliases: draft.aliases ?? NONE,
    kind: draft.kind,
    resource: draft.resource ?? null,
    summary: draft.summary,
    tier: risk.tier,
    source: draft.source,
    bestCase: risk.bestCase,
    worstCase: risk.worstCase,
    floor: "safe",
    scope: draft.scope ?? EMPTY,
    fields: draft.fields ?? EMPTY,
    fieldsComplete: draft.fieldsComplete ?? true,
    keyFields: draft.keyFields ?? NONE,
    paths: draft.paths ?? NONE,
    notes: risk.notes,
  };
  if (draft.link) effect.link = draft.link;
  if (draft.preview) effect.preview = draft.preview;
  if (draft.repeatedFields) effect.repeatedFields = draft.repeatedFields;
  if (draft.method) effect.method = draft.method;
  if (draft.pin) effect.pin = draft.pin;
  if (draft.changesRepository) effect.changesRepository = true;
  return effect;
}

/** Most requests end here, so it builds one flat object. */
export function createRead(
  operation: string,
  summary: string,
  {
    aliases = NONE,
    scope = EMPTY,
    fields = EMPTY,
    paths = NONE,
    fieldsComplete = true,
  }: Partial<Effect> = EMPTY,
): Effect {
  return {
    operation,
    aliases,
    kind: "read",
    resource: null,
    summary,
    tier: "safe",
    source: "fast_path",
    bestCase: "safe",
    worstCase: "safe",
    floor: "safe",
    scope,
    fields,
    fieldsComplete,
    keyFields: NONE,
    paths,
    notes: NONE,
  };
}

/** Makes an effect need a person. What looked like a read is no longer known to be one. */
export function withDoubts(effect: Effect, notes: readonly string[], floor: Tier): Effect {
  return {
    ...effect,
    ...(effect.kind === "read" && { kind: "unknown", source: "default" }),
    tier: higherTier(effect.tier, "review"),
    bestCase: higherTier(effect.bestCase, "review"),
    worstCase: higherTier(effect.worstCase, "review"),
    floor: higherTier(effect.floor, floor),
    notes: [...new Set([...notes, ...effect.notes])],
  };
}

/** The first of the highest tier. */
export function riskiest(effects: readonly Effect[]): Effect {
  return effects.reduce((top, effect) => (isAbove(effect.tier, top.tier) ? effect : top));
}

/** The strictest of several readings of one effect. No lookup can settle which of them is right. */
export function strictestReading(readings: readonly Effect[], note: string): Effect {
  const worstCase = readings.map((reading) => reading.worstCase).reduce(higherTier);
  const bestCase = readings.map((reading) => reading.bestCase).reduce(higherTier);
  return withDoubts({ ...riskiest(readings), bestCase, worstCase }, [note], "review");
}

export function toAction(effects: readonly Effect[], needs: Action["needs"]): Action {
  const { tier, operation, kind, resource, summary, source } = riskiest(effects);
  return { tier, operation, kind, resource, summary, source, effects, needs };
}

/** What we say when classifying itself fails: anything may be in the request. */
export function unclassifiable(reason: string): Action {
  const summary = "Send a request that could not be read";
  const draft = { operation: "http.UNKNOWN", kind: "unknown", source: "default", summary } as const;
  const effect = createEffect({ ...draft, fieldsComplete: false }, new Risk("high_stakes"));
  return toAction([withDoubts(effect, [reason], "review")], NONE);
}
