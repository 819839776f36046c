import { collectDefaultMetrics, Counter, Gauge, Histogram, Registry } from "prom-client";
import type { Fields, WriteLog } from "./logger.ts";

const LATENCY_SECONDS = [0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.01, 0.05, 0.25, 1, 2.5];
const DECISION_SECONDS = [5, 15, 30, 60, 120, 300, 600, 1800];
/** Events that say something went wrong, and have no metric of their own. */
const ERROR_EVENTS = [
  "evaluate_error",
  "approval_failed",
  "approval_lost",
  "approval_error",
  "status_check_failed",
  "call_refused",
  "body_unseen",
  "allow_withdrawn",
];

/** What is read at each scrape. `store` is undefined while the store is down. */
export interface Readings {
  readonly store: { readonly entries: number; readonly open: number } | undefined;
  readonly droppedLines: number;
}

export interface Metrics {
  readonly contentType: string;
  readonly observe: WriteLog;
  render(readings: Readings): Promise<string>;
}

function label(value: unknown): string {
  return typeof value === "string" ? value : "none";
}

/** Derives Prometheus metrics from log events. Every label is one of our own words, never an agent's. */
export function createMetrics(): Metrics {
  const registry = new Registry();
  const named = (name: string, help: string) => ({ name: `oked_${name}`, help, registers: [registry] });
  collectDefaultMetrics({ register: registry });

  const decisions = new Counter({
    ...named("decisions_total", "Requests allowed and denied."),
    labelNames: ["decision", "tier", "reason"],
  });
  const latency = new Histogram({
    ...named("evaluation_seconds", "Time that the gate took to decide a request."),
    buckets: LATENCY_SECONDS,
  });
  const timeToDecision = new Histogram({
    ...named("approval_decision_seconds", "Time from a request's first try to its approval's outcome."),
    labelNames: ["decision"],
    buckets: DECISION_SECONDS,
  });
  const lookups = new Counter({
    ...named("github_lookups_total", "Lookups on GitHub."),
    labelNames: ["kind", "outcome"],
  });
  const storeErrors = new Counter(named("store_errors_total", "Failures of the state file or the database."));
  const errors = new Counter({
    ...named("errors_total", "Other failures, by log event."),
    labelNames: ["event"],
  });
  const dropped = new Counter(named("log_lines_dropped_total", "Log lines that stdout did not take."));
  const storeUp = new Gauge(named("store_up", "1 when the store answers."));
  const open = new Gauge(named("open_approvals", "Approvals waiting for a person, in the whole store."));
  const entries = new Gauge(named("state_entries", "Entries in the whole store."));

  const observers = new Map<string, (fields: Fields) => void>([
    [
      "evaluate",
      ({ decision, tier, reasonCode, latencyMs }) => {
        decisions.inc({ decision: label(decision), tier: label(tier), reason: label(reasonCode) });
        latency.observe(Number(latencyMs) / 1000);
      },
    ],
    [
      "approval_decided",
      ({ decision, msFromStart }) =>
        timeToDecision.observe({ decision: label(decision) }, Number(msFromStart) / 1000),
    ],
    ["github_lookup", ({ kind, ok }) => lookups.inc({ kind: label(kind), outcome: ok ? "ok" : "error" })],
    ["store_error", () => storeErrors.inc()],
    // A failed save is counted by the event that follows it.
    ["state_file_error", ({ op }) => storeErrors.inc(Number(op === "load"))],
  ]);
  for (const event of ERROR_EVENTS) {
    // A series that starts at zero lets a rate show its first failure.
    errors.inc({ event }, 0);
    observers.set(event, () => errors.inc({ event }));
  }

  return {
    contentType: registry.contentType,
    observe: (event, fields) => observers.get(event)?.(fields),
    render({ store, droppedLines }) {
      storeUp.set(store ? 1 : 0);
      open.set(store?.open ?? NaN);
      entries.set(store?.entries ?? NaN);
      dropped.reset();
      dropped.inc(droppedLines);
      return registry.metrics();
    },
  };
}
