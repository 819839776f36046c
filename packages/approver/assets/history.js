import { openDetails } from "./details.js";
import { byId, h, icon, onPress, setEnabled } from "./dom.js";
import { announce, notifyFailure } from "./notices.js";
import { call, send } from "./server.js";
import { OUTCOME_ICONS, outcomeText, plural, TIERS, timeText } from "./words.js";

const TYPING_MS = 150;

const form = byId("filters");
let loading;
let next = null;

function proofOf(fault) {
  const [tone, mark, text] = fault ? ["bad", "alert", "Does not verify"] : ["", "shield", "Verified"];
  return h("span", { class: `proof ${tone}` }, icon(mark), text);
}

const dotted = (parts) =>
  parts.filter(Boolean).flatMap((part, index) => (index > 0 ? ["\u00A0· ", part] : [part]));

function rowOf({ id, tier, card, outcome, fault }) {
  const place = [card.target, card.sandbox].map((text) => text && h("bdi", {}, text));
  // A receipt that does not verify must not wear the tick of a yes.
  const [tone, mark] = fault ? ["bad", "alert"] : [outcome.decision, OUTCOME_ICONS[outcome.decision]];
  const row = h(
    "button",
    { class: "row" },
    h("span", { class: `mark ${tone}` }, icon(mark)),
    h("span", { class: "what" }, card.title),
    h("span", { class: "where" }, dotted([h("span", { class: tier }, TIERS[tier]), ...place])),
    h("span", { class: "who" }, outcomeText(outcome)),
    h("span", { class: "when" }, dotted([timeText(outcome.decidedAt), proofOf(fault)])),
  );
  return h(
    "li",
    {},
    onPress(row, () => openDetails(id)),
  );
}

/** With `before`, it adds a page to those that are shown. */
async function load(before) {
  loading?.abort();
  const { signal } = (loading = new AbortController());
  const filters = [...new FormData(form)].filter(([, value]) => value.trim());
  const query = new URLSearchParams(before ? [...filters, ["before", before]] : filters);
  try {
    const page = await call(`history?${query}`, { signal });
    const rows = page.rows.map(rowOf);
    if (!before) byId("rows").replaceChildren();
    byId("rows").append(...rows);
    if (before) rows[0]?.firstChild.focus({ preventScroll: true });
    next = page.next;
    byId("older").hidden = next === null;
    const count = byId("rows").children.length;
    const none =
      filters.length > 0
        ? "No decision matches."
        : "Decisions will be listed here, each with its signed receipt.";
    Object.assign(byId("no-rows"), { hidden: count > 0, textContent: none });
    announce(count > 0 ? `${plural(count, "decision")} shown.` : none);
  } catch (error) {
    if (!signal.aborted) notifyFailure(error);
  }
}

async function exportReceipts() {
  setEnabled(byId("export"), false);
  try {
    const href = URL.createObjectURL(await (await send("export")).blob());
    h("a", { href, download: `receipts-${new Date().toISOString().slice(0, 10)}.zip` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  } catch (error) {
    notifyFailure(error);
  }
  setEnabled(byId("export"), true);
}

export const refreshHistory = () => void load();

export function startHistory({ groups }) {
  let typing;
  form.elements.group.append(...groups.map((name) => new Option(name, name)));
  form.elements.group.hidden = groups.length < 2;
  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("input", () => {
    clearTimeout(typing);
    typing = setTimeout(refreshHistory, TYPING_MS);
  });
  onPress(byId("older"), () => load(next));
  onPress(byId("export"), exportReceipts);
}
