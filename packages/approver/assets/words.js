export const TIERS = { safe: "Safe", warning: "Warning", review: "Review", high_stakes: "High stakes" };
export const OUTCOME_ICONS = { approved: "check", denied: "cross", timed_out: "clock" };

const VERBS = { approved: "Approved", denied: "Denied" };
const PLACES = { dashboard: "on the web", telegram: "in Telegram", mobile: "in the app" };

export function outcomeText({ decision, decidedBy, channel }) {
  if (decision === "timed_out") return "Timed out with no decision";
  return `${VERBS[decision]} by ${decidedBy} ${PLACES[channel] ?? `in ${channel}`}`;
}

export function timeLeftText(ms) {
  const seconds = Math.max(0, Math.ceil(ms / 1000));
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")} left`;
}

export function timeText(at) {
  const date = new Date(at);
  const year = date.getFullYear() === new Date().getFullYear() ? undefined : "numeric";
  return date.toLocaleString(undefined, {
    year,
    month: "short",
    day: "numeric",
    hour: "numeric",
    minute: "2-digit",
  });
}

export function plural(count, noun) {
  return `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;
}
