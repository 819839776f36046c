// A request as a person reads it: our facts first, the agent's own text last and set apart.
import { h, icon } from "./dom.js";
import { TIERS } from "./words.js";

/** `name: value`. A leading dot marks a name that the agent chose, and stays in sight. */
const FACT = /^((?:· |header )?(?:".*?"|\S+)): (.*)$/;
/** How our gate marks the agent's lines. Those without it are its own: a label, or the mark of a cut. */
const QUOTE = /^> ?/;

const linesOf = (text) => text.split("\n").filter((line) => line.trim());
const named = (label, name) => name && h("span", {}, `${label} `, h("b", {}, h("bdi", {}, name)));

/** A long name may wrap after a dot or an underscore. */
export function fact(name, value) {
  const words = name.replace("· ", "·\u00A0").split(/(?<=[._])/);
  const key = words.flatMap((word) => [word, h("wbr", {})]);
  return [h("bdi", { class: "key" }, key), h("code", {}, value)];
}

function factsOf(subline) {
  const cells = linesOf(subline).flatMap((line) => {
    const [, name, value] = FACT.exec(line) ?? [];
    return name ? fact(name, value) : h("p", { class: "whole-line" }, line);
  });
  return h("div", { class: "facts" }, cells);
}

function notesOf(annotation) {
  const notes = linesOf(annotation).map((line) => h("p", {}, line));
  return h("div", { class: "notes", role: "note" }, icon("alert"), h("div", {}, notes));
}

function quotationOf(body) {
  const [first, ...rest] = body.split("\n");
  const isMarked = first.endsWith(":") && QUOTE.test(rest[0] ?? "");
  const caption = isMarked ? `${first.slice(0, -1)}, written by the agent` : "Written by the agent";
  const parts = isMarked ? [] : [h("blockquote", {}, body)];
  for (const line of isMarked ? rest : []) {
    if (!QUOTE.test(line)) parts.push(h("p", {}, line));
    else if (parts.at(-1)?.localName === "blockquote") parts.at(-1).append(`\n${line.replace(QUOTE, "")}`);
    else parts.push(h("blockquote", {}, line.replace(QUOTE, "")));
  }
  return h("figure", { class: "agent" }, h("figcaption", {}, caption), parts);
}

/** A link is named by its host, so that it cannot claim to lead elsewhere. */
function linkTo(href) {
  return h("a", { href, target: "_blank", rel: "noopener noreferrer" }, new URL(href).host, icon("link"));
}

/** `aside` goes in the top corner. A brief summary stops before the agent's text. */
export function summaryOf({ tier, group, card }, { aside, showsGroup, isBrief } = {}) {
  const origin = h(
    "span",
    { class: "origin" },
    named("Sandbox", card.sandbox),
    showsGroup && named("Group", group),
  );
  // Our gate names the sandbox here too, for a service that shows it nowhere else.
  const footnote = card.footnote.replace(`From sandbox ${card.sandbox}. `, "");
  const target = [card.target && h("code", {}, card.target), card.link && linkTo(card.link)];
  return h(
    "div",
    { class: "summary" },
    h("div", { class: "meta" }, h("span", { class: `tier ${tier}` }, TIERS[tier]), origin, aside),
    h("div", {}, h("h2", { class: "title" }, card.title), h("p", { class: "target" }, target)),
    card.annotation && notesOf(card.annotation),
    card.subline && factsOf(card.subline),
    !isBrief && card.body && quotationOf(card.body),
    footnote && h("p", { class: "footnote" }, footnote),
  );
}
