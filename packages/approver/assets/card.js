// A card that waits for a decision, and then shows it in the same space.
import { confirmApproval } from "./confirm.js";
import { openDetails } from "./details.js";
import { h, icon, onPress, setEnabled } from "./dom.js";
import { announce, notify } from "./notices.js";
import { call } from "./server.js";
import { summaryOf } from "./summary.js";
import { OUTCOME_ICONS, outcomeText, timeLeftText } from "./words.js";

/** A card that has just appeared or moved ignores a press, which was meant for what was there before. */
const STEADY_MS = 700;
const SOON_MS = 60_000;

export function createCard(approval, { showsGroup }) {
  const { id, tier, deadline, card } = approval;
  const isHighStakes = tier === "high_stakes";
  const settling = new AbortController();
  let steadyAt = performance.now() + STEADY_MS;
  let isBusy = false;
  let settledAt;

  const countdown = h("span", { class: "countdown", role: "timer" });
  // Every card has the same buttons, so a screen reader is told whose each is.
  const button = (name, look, act) =>
    onPress(h("button", { class: look, "aria-description": card.title }, name), act);
  const buttons = [
    button("Deny", "", () => decide("denied")),
    button(isHighStakes ? "Approve…" : "Approve", "primary", () => decide("approved")),
  ];
  const choices = h("div", { class: "choices" }, buttons);
  const whole = button("Whole request", "quiet", () => openDetails(id));
  const element = h(
    "article",
    { class: `card ${tier}`, "aria-label": card.title },
    summaryOf(approval, { aside: countdown, showsGroup }),
    h("footer", {}, whole, choices),
  );

  function enable(isEnabled) {
    for (const button of buttons) setEnabled(button, isEnabled);
  }

  async function decide(decision) {
    isBusy = true;
    enable(false);
    try {
      const confirmed = decision === "approved" && isHighStakes;
      if (confirmed && !(await confirmApproval(approval, settling.signal))) return;
      const result = await call(`approvals/${id}`, { body: { decision, confirmed } });
      const { outcome } = result.approval;
      settle(outcome);
      if (result.status === "already_settled") notify(`Too late: ${outcomeText(outcome)}.`);
    } catch (error) {
      notify(`${error.message} Your decision may not have arrived.`);
    } finally {
      isBusy = false;
    }
  }

  function settle(outcome) {
    if (settledAt) return;
    settledAt = performance.now();
    settling.abort();
    const hadFocus = choices.contains(document.activeElement);
    const { decision } = outcome;
    const text = outcomeText(outcome);
    const result = h(
      "p",
      { class: `outcome ${decision}`, tabindex: -1, title: text },
      icon(OUTCOME_ICONS[decision]),
      h("span", {}, text),
    );
    choices.replaceChildren(result);
    element.classList.add("settled");
    // The focus stays on this card: on the next one's button, a second Enter would decide that too.
    if (hadFocus) result.focus({ preventScroll: true });
    announce(`${text}: ${card.title}`);
  }

  return {
    element,
    settle,
    get settledAt() {
      return settledAt;
    },
    moved() {
      steadyAt = performance.now() + STEADY_MS;
      enable(false);
    },
    /** `now` is the approver's time. */
    tick(now, isOnline) {
      if (settledAt) return;
      const text = timeLeftText(deadline - now);
      if (countdown.textContent !== text) countdown.textContent = text;
      countdown.classList.toggle("soon", deadline - now < SOON_MS);
      enable(isOnline && !isBusy && now < deadline && performance.now() >= steadyAt);
    },
  };
}
