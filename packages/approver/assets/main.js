// Signs in, then shows the view that the address names.
import { byId, icon, onPress } from "./dom.js";
import { refreshHistory, startHistory } from "./history.js";
import { notify, notifyFailure } from "./notices.js";
import { startQueue, tidyQueue } from "./queue.js";
import { call, hasSession, signIn, signOut } from "./server.js";

const linkToken = () => new URLSearchParams(location.hash.slice(1)).get("sign-in");

function show(id) {
  for (const view of document.querySelectorAll("[data-view]")) view.hidden = view.id !== id;
}

function route() {
  const view = location.hash === "#history" ? "history" : "queue";
  show(view);
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.id === `to-${view}` ? "page" : null;
  }
  if (view === "history") refreshHistory();
  else tidyQueue();
}

/** False if the link has been used or has expired. Any other failure leaves it in the address, to try again. */
async function spendLink(token) {
  const isGood = await signIn(token).then(
    () => true,
    (error) => (error.code === "bad_link" ? false : Promise.reject(error)),
  );
  history.replaceState(null, "", location.pathname);
  return isGood;
}

async function start() {
  const token = linkToken();
  const isBadLink = token !== null && !(await spendLink(token));
  if (!hasSession()) return show(isBadLink ? "bad-link" : "signed-out");

  const person = await call("me");
  if (isBadLink) notify(`That link no longer works. You are still signed in as ${person.name}.`);
  byId("person").textContent = person.name;
  for (const part of document.querySelectorAll("[data-signed-in]")) part.hidden = false;
  startQueue(person);
  startHistory(person);
  addEventListener("hashchange", route);
  route();
}

for (const element of document.querySelectorAll("[data-icon]")) element.prepend(icon(element.dataset.icon));
onPress(byId("sign-out"), () => signOut().catch(notifyFailure));
onPress(byId("reload"), () => location.reload());
// A link pasted into an open tab changes only the part after the #, which loads nothing.
addEventListener("hashchange", () => linkToken() !== null && location.reload());

start().catch((error) => {
  if (error.code === "signed_out") return;
  byId("failure").textContent = error.message;
  show("failed");
});
