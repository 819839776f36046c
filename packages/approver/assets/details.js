// All that is known of one request, and its receipt once it has one.
import { byId, h, icon, onPress } from "./dom.js";
import { notifyFailure } from "./notices.js";
import { call } from "./server.js";
import { fact, summaryOf } from "./summary.js";
import { outcomeText, timeText } from "./words.js";

const dialog = byId("details");
onPress(byId("details-close"), () => dialog.close());
dialog.addEventListener("click", ({ target }) => target === dialog && dialog.close());

function verdictOf(fault) {
  const [tone, mark, heading, text] = fault
    ? ["bad", "alert", "This receipt does not verify", fault]
    : [
        "good",
        "shield",
        "Receipt verified",
        "The approver has just checked its signature, this card and its link in the chain.",
      ];
  return h("div", { class: `verdict ${tone}` }, icon(mark), h("p", {}, h("b", {}, heading), text));
}

function receiptOf({ outcome, receipt, fault }) {
  const { receipt_id, seq } = receipt.body;
  return h(
    "section",
    {},
    h("h3", {}, outcomeText(outcome)),
    verdictOf(fault),
    h(
      "div",
      { class: "facts" },
      fact("Decided", timeText(outcome.decidedAt)),
      fact("Receipt", receipt_id),
      fact("In chain", `no. ${seq}`),
      fact("Key", receipt.kid),
    ),
    h("details", {}, h("summary", {}, "Signed JSON"), h("pre", {}, JSON.stringify(receipt, null, 2))),
  );
}

function requestOf({ action, description, group, createdAt, request }) {
  const facts = [
    fact("Operation", action),
    description && fact("Summary", description),
    fact("Group", group),
    fact("Asked", timeText(createdAt)),
  ];
  return h(
    "section",
    {},
    h("div", { class: "facts" }, facts.flat()),
    request ? h("pre", {}, request) : h("p", { class: "footnote" }, "The sender gave no more than the card."),
  );
}

function show(details) {
  const { receipt, card } = details;
  const parts = receipt
    ? [
        summaryOf(details),
        receiptOf(details),
        h("section", {}, h("h3", {}, "Whole request"), requestOf(details)),
      ]
    : [h("div", { class: "summary" }, h("h2", { class: "title" }, card.title)), requestOf(details)];
  byId("details-title").textContent = receipt ? "Decision" : "Whole request";
  byId("details-contents").replaceChildren(...parts);
  dialog.showModal();
  byId("details-contents").scrollTop = 0;
}

export function openDetails(id) {
  call(`approvals/${id}`).then(show, notifyFailure);
}
