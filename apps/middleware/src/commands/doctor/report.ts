import { styleText } from "node:util";
import type { Finding, Severity } from "@oked-openshell/policy-check";
import { plural, printable } from "../text.ts";

/** A finding, or a sentence on what went well. */
export type Outcome = Finding | string;

export interface Report {
  readonly findings: readonly Finding[];
  /** The files, and `sandbox:<name>`. */
  readonly checked: readonly string[];
  /** What was learnt that is no fault. */
  readonly notes: readonly string[];
}

const countOf = ({ findings }: Report, wanted: Severity): number =>
  findings.filter(({ severity }) => severity === wanted).length;

export function toJson(report: Report): string {
  const [errors, warnings] = [countOf(report, "error"), countOf(report, "warning")];
  return JSON.stringify({ ok: errors === 0, errors, warnings, ...report }, null, 2);
}

function formatFinding({ code, severity, file, line, rule, ruleName, consequence, fix }: Finding): string {
  const kind = styleText(severity === "error" ? "red" : "yellow", `${severity} ${code}`);
  const names = [rule, ruleName].filter(Boolean).join(", named ");
  const head = `${printable(file)}:${line}: ${kind}${names && ` (${printable(names)})`}`;
  return `${head}\n  ${printable(consequence)}\n  Fix: ${printable(fix)}\n`;
}

export function formatReport(report: Report): string {
  const counts = (["error", "warning"] as const).map((severity) => {
    const count = countOf(report, severity);
    return count === 0 ? `no ${severity}s` : plural(count, severity);
  });
  const summary = `Checked ${printable(report.checked.join(", "))}: ${counts.join(", ")}.`;
  return [...report.findings.map(formatFinding), ...report.notes.map(printable), summary].join("\n");
}
