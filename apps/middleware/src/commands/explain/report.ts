import { type Card, createCard, describeEffect, type EffectDescription } from "@oked-openshell/card";
import type { Kind, Source, Tier } from "@oked-openshell/classifier";
import type { Judgement } from "./judge.ts";

interface Decided {
  readonly tier: Tier;
  readonly operation: string;
  readonly kind: Kind;
  readonly resource: string | null;
  readonly summary: string;
  readonly source: Source;
  readonly rule: string | null;
}

/** What `--json` prints. Its text is masked and escaped as a card's is. */
export interface Report extends Decided {
  readonly outcome: Judgement["outcome"];
  readonly effects: readonly (Decided & EffectDescription & { bestCase: Tier; worstCase: Tier })[];
  readonly card: Card["fields"];
}

const OUTCOMES: Readonly<Record<Judgement["outcome"], string>> = {
  passes: "Passes without asking.",
  asks: "Needs a person.",
  depends:
    "Passes without asking if the gate's GitHub lookups find nothing risky. Otherwise it needs a person.",
  refused: "Refused: its path or query holds a credential placeholder.",
};

const SOURCES: Readonly<Record<Source, string>> = {
  fast_path: "a read that no rule matches",
  rule: "rule",
  catalog: "the catalog",
  oked: "the words of its name",
  default: "the default for what the catalog lacks",
};

export function toReport(
  { request, ruling, outcome }: Judgement,
  volatileHeaders: readonly string[],
): Report {
  const card = createCard({ request, action: ruling, sandbox: "example", volatileHeaders });
  const { operation, resource, description: summary } = card;
  const { tier, kind, source, rule } = ruling;
  const effects = ruling.effects.map((effect) => {
    const { tier, bestCase, worstCase, kind, source, rule } = effect;
    return { tier, bestCase, worstCase, kind, source, rule, ...describeEffect(effect) };
  });
  return { outcome, tier, operation, kind, resource, summary, source, rule, effects, card: card.fields };
}

export function formatReport({ outcome, tier, effects, card }: Report): string {
  const { Title, Target, Annotation, Subline, Body, Link, Footnote } = card;
  const cardText = [Title, Target, Annotation, Subline, Body, Link, Footnote].filter(Boolean).join("\n");
  return [
    `${tier}: ${OUTCOMES[outcome]}`,
    ...effects.map(formatEffect),
    ...(outcome === "asks" || outcome === "depends" ? [`The card:\n${cardText.replace(/^/gm, "  | ")}`] : []),
  ].join("\n\n");
}

export function decidedBy({ source, rule }: Pick<Decided, "source" | "rule">): string {
  return rule === null ? SOURCES[source] : `${SOURCES.rule} ${rule}`;
}

function formatEffect(effect: Report["effects"][number]): string {
  const { summary, operation, aliases, kind, resource, tier, bestCase, worstCase, fields } = effect;
  const rows = {
    operation: aliases.length > 0 ? `${operation} (also ${aliases.join(", ")})` : operation,
    kind,
    resource,
    tier: bestCase === worstCase ? tier : `${tier} (${bestCase} to ${worstCase} after lookups)`,
    "decided by": decidedBy(effect),
    fields: fields.join(", "),
  };
  const lines = Object.entries(rows).flatMap(([name, value]) =>
    value ? `  ${name.padEnd(12)}${value}` : [],
  );
  return [summary, ...lines].join("\n");
}
