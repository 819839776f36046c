import { byId } from "./dom.js";

const SHOWN_MS = 6000;
let timer;

/** Says something to everyone, for a few seconds. */
export function notify(text) {
  const notice = Object.assign(byId("notice"), { textContent: text, hidden: false });
  clearTimeout(timer);
  timer = setTimeout(() => (notice.hidden = true), SHOWN_MS);
}

export const notifyFailure = (error) => notify(error.message);

/** Tells a screen reader of a change that others can see. */
export function announce(text) {
  byId("announcer").textContent = text;
}
