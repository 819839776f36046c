// The waiting cards. Nothing may move under a finger: new cards go at the end, and a decided one keeps its
// place until the person clears it or nothing below it can be pressed.
import { createCard } from "./card.js";
import { byId, onPress } from "./dom.js";
import { followQueue } from "./live.js";
import { announce } from "./notices.js";
import { plural, TIERS } from "./words.js";

const TICK_MS = 100;
/** Once nothing is waiting, the last outcome stays this long to be read. */
const LINGER_MS = 8000;
/** Sooner than this, a finger may still be on its way to a card that someone else has just decided. */
const MAKE_WAY_MS = 3000;
/** A page left open with something always waiting must not grow without end. */
const MAX_SETTLED = 200;

const cards = new Map();
const waiting = () => [...cards].filter(([, card]) => !card.settledAt);
let clockOffset = 0;
let isOnline = true;

/** Removes the cards that were decided at least this long ago. */
function clearSettled(ageMs = 0) {
  const focused = document.activeElement;
  for (const [id, card] of cards) {
    if (!card.settledAt) card.moved();
    else if (performance.now() - card.settledAt >= ageMs && cards.delete(id)) card.element.remove();
  }
  byId("empty").hidden = cards.size > 0;
  if (!focused.isConnected || focused.id === "clear") byId("queue-title").focus({ preventScroll: true });
}

function tick() {
  const all = [...cards.values()];
  for (const card of all) card.tick(Date.now() + clockOffset, isOnline);
  const stale = all.filter(({ settledAt }) => performance.now() - settledAt > LINGER_MS).length;
  if (stale > MAX_SETTLED || (stale > 0 && stale === all.length)) clearSettled();
}

function setOnline(value) {
  isOnline = value;
  byId("offline").hidden = value;
  tick();
}

function showTotal(total) {
  const unseen = total - waiting().length;
  document.title = total > 0 ? `(${total}) Approvals` : "Approvals";
  byId("count").textContent = total.toLocaleString();
  byId("count").classList.toggle("none", total === 0);
  byId("queue-title").textContent = total > 0 ? `${plural(total, "request")} waiting` : "All decided";
  byId("more").textContent =
    unseen > 0 ? `${unseen.toLocaleString()} more will follow as these are decided.` : "";
  byId("empty").hidden = cards.size > 0;
}

function onNews({ total, added, settled, now }, showsGroup) {
  clockOffset = now - Date.now();
  for (const { id, outcome } of settled) cards.get(id)?.settle(outcome);
  if (added.length > 0 && waiting().length === 0) clearSettled(MAKE_WAY_MS);
  for (const approval of added.filter(({ id }) => !cards.has(id))) {
    const card = createCard(approval, { showsGroup: showsGroup(approval) });
    cards.set(approval.id, card);
    byId("cards").append(card.element);
    byId("first-steps").hidden = true;
    announce(`New request. ${TIERS[approval.tier]}: ${approval.card.title}`);
  }
  showTotal(total);
  setOnline(true);
}

/** For when the view comes into sight or leaves it, and no finger is on its way to a card. */
export function tidyQueue() {
  if (cards.size > 0) clearSettled();
}

export function startQueue({ groups, hasHistory }) {
  byId("first-steps").hidden = hasHistory;
  // Someone with one group need not be told it on every card.
  const showsGroup = ({ group }) => groups.length !== 1 || groups[0] !== group;
  onPress(byId("clear"), () => clearSettled());
  document.addEventListener("visibilitychange", tidyQueue);
  // A press that was meant for a dialog must not land on the card that was behind it.
  document.addEventListener("close", () => cards.forEach((card) => card.moved()), { capture: true });
  setInterval(tick, TICK_MS);
  void followQueue({
    shown: () => waiting().map(([id]) => id),
    onNews: (news) => onNews(news, showsGroup),
    onOffline: () => setOnline(false),
  });
}
