import type { Approval } from "../surface.ts";
import type { Content } from "./bot.ts";
import { block, escapeHtml, inline } from "./html.ts";

/** In UTF-16 units. With our labels they stay under Telegram's 4,096, and the gate's cards fit them whole. */
const SHARES = {
  title: 300,
  target: 160,
  name: 64,
  annotation: 640,
  subline: 1400,
  body: 800,
  footnote: 260,
};
const MAX_LINK_UNITS = 500;
const PLACES: Readonly<Record<string, string>> = {
  dashboard: "on the dashboard",
  telegram: "in Telegram",
  mobile: "in the app",
};

export const OUTCOMES = { approved: "✅ Approved", denied: "🚫 Denied", timed_out: "⌛ Timed out" } as const;

/** What a button asks for. A high-stakes `approve` only brings up `confirm`. */
type Verb = "approve" | "deny" | "confirm" | "back";

/** Our own facts first, then the request's fields, then the agent's text in a box of its own. */
export function cardMessage(approval: Approval, confirmation: string, dashboardUrl?: string): Content {
  const { title, target, sandbox, annotation, subline, body, footnote, link } = approval.card;
  const isOpen = approval.outcome === null;
  const paragraphs = [
    [heading(approval), inline(title, SHARES.title, "b")],
    [
      target && `Target: ${inline(target, SHARES.target)}`,
      sandbox && `Sandbox: ${inline(sandbox, SHARES.name)}`,
      isOpen && `Decide by ${new Date(approval.deadline).toISOString().slice(11, 16)} UTC`,
    ],
    [annotation && `⚠️ ${inline(annotation, SHARES.annotation, "b")}`],
    [subline && block(subline, SHARES.subline)],
    [body && `<i>The agent wrote:</i>\n${block(body, SHARES.body)}`],
    [
      link && anchor(new URL(link)),
      isOpen && dashboardUrl && `<a href="${escapeHtml(dashboardUrl)}/">Whole request, on the dashboard</a>`,
      footnote && inline(footnote, SHARES.footnote, "i"),
    ],
    [isOpen && confirmation && "<b>This is high stakes. Do you really approve?</b>"],
  ];
  const html = paragraphs
    .map((lines) => lines.filter(Boolean).join("\n"))
    .filter(Boolean)
    .join("\n\n");
  return { html, buttons: isOpen ? buttons(approval, confirmation) : undefined };
}

function heading({ tier, outcome }: Approval): string {
  if (!outcome)
    return tier === "high_stakes" ? "🔴 <b>High stakes: approval needed</b>" : "🟡 <b>Approval needed</b>";
  const { decision, decidedBy, channel } = outcome;
  const where = PLACES[channel ?? ""] ?? `in ${channel}`;
  return `<b>${OUTCOMES[decision]}</b>${decidedBy ? ` by ${inline(decidedBy, SHARES.name)} ${where}` : ""}`;
}

/** The label is the link's own host, so that it cannot pass for another site. */
function anchor({ href, host }: URL): string | undefined {
  if (href.length > MAX_LINK_UNITS || host.length > SHARES.name) return undefined;
  return `<a href="${escapeHtml(href)}">Open on ${escapeHtml(host)}</a>`;
}

function buttons({ id, tier }: Approval, confirmation: string): Content["buttons"] {
  const button = (text: string, verb: Verb, proof = ""): { text: string; callback_data: string } => ({
    text,
    callback_data: `${verb}:${id}:${proof}`,
  });
  // Back takes Approve's place, so a double tap cannot confirm.
  if (confirmation) return [button("Back", "back"), button("Yes, approve", "confirm", confirmation)];
  return [button(tier === "high_stakes" ? "Approve…" : "Approve", "approve"), button("Deny", "deny")];
}
