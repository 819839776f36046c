// Asks the approver, again and again, what has changed. It answers when something has.
import { call } from "./server.js";

const RETRY_MS = 1500;
/** A browser has few connections to one host, so a tab out of sight holds none, and looks now and then. */
const HIDDEN_MS = 5000;
/** Gathers a burst of changes into one answer. */
const BETWEEN_MS = 50;

function pause(ms, signal) {
  return new Promise((resolve) =>
    AbortSignal.any([signal, AbortSignal.timeout(ms)]).addEventListener("abort", resolve),
  );
}

export async function followQueue({ shown, onNews, onOffline }) {
  let turn = new AbortController();
  let total;
  document.addEventListener("visibilitychange", () => turn.abort());
  addEventListener("online", () => turn.abort());

  while (true) {
    const { signal } = (turn = new AbortController());
    try {
      const body = { shown: shown(), total: document.hidden ? undefined : total };
      const news = await call("queue", { body, signal });
      total = news.total;
      onNews(news);
      await pause(document.hidden ? HIDDEN_MS : BETWEEN_MS, signal);
    } catch {
      total = undefined;
      if (signal.aborted) continue;
      onOffline();
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }
}
