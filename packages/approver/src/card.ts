import { digest } from "@oked-openshell/client";
import type { Card, Tier } from "./surface.ts";

/** What a client asked, as it was sent. */
export interface Question {
  readonly action: string;
  readonly description: string | null;
  readonly tier: Tier;
  readonly fields: Readonly<Record<string, string>>;
  readonly client: string | null;
}

/** Line breaks and tabs stay, and so do the selector and the joiner that an emoji is spelt with. */
const KEPT = String.raw`[\n\t]|(?<=\p{ExtPict})\uFE0F|\uFE0F\u20E3|(?<=[\p{ExtPict}\p{EMod}]\uFE0F?)\u200D\p{ExtPict}`;
const UNSEEN = new RegExp(String.raw`(?=[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{DI}])(?!${KEPT})[^]`, "gu");

function spell(character: string): string {
  const hex = (character.codePointAt(0) ?? 0).toString(16).toUpperCase();
  return hex.length > 4 ? `\\u{${hex}}` : `\\u${hex.padStart(4, "0")}`;
}

/** Our gate has done this already, but any program with a key can ask. */
export function visibleLines(text = ""): string {
  return text.replace(/\r\n/g, "\n").replace(UNSEEN, spell);
}

export function visibleLine(text = ""): string {
  return visibleLines(text).replaceAll("\n", "\\n").replaceAll("\t", "\\t").trim();
}

/** A user name in a link serves only to pass one site off as another. */
function httpsLink(text = ""): string {
  const url = URL.parse(text);
  return url?.protocol === "https:" && !url.username && !url.password ? url.href : "";
}

export function cardOf({ action, description, fields }: Question): Card {
  return {
    title: visibleLine(fields["Title"]) || visibleLine(description ?? "") || visibleLine(action),
    target: visibleLine(fields["Target"]),
    sandbox: visibleLine(fields["Sandbox"]),
    annotation: visibleLines(fields["Annotation"]),
    subline: visibleLines(fields["Subline"]),
    body: visibleLines(fields["Body"]),
    footnote: visibleLines(fields["Footnote"]),
    link: httpsLink(fields["Link"]),
  };
}

/** A receipt's `display_digest`. */
export function displayDigest(tier: Tier, card: Card): string {
  return digest({
    classifier_version: "v1",
    tier,
    title: card.title,
    target: card.target || null,
    annotation: card.annotation || null,
    subline: card.subline || null,
    body: card.body || null,
    footnote: card.footnote || null,
  });
}
