import { styleText } from "node:util";
import type { Finding, Severity } from "@oked-openshell/policy-check";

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

/** An agent can propose policy rules, so their text must not move the cursor or forge a line. */
function plain(text: string): string {
  return text.replace(
    /[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu,
    (found) => `\\u{${found.codePointAt(0)?.toString(16)}}`,
  );
}

function formatFinding({ code, severity, file, line, rule, ruleName, consequence, fix }: Finding): string {
  const kind = styleText(severity === "error" ? "red" : "yellow", `${severity} ${code}`);
  const names = [rule, ruleName].filter(Boolean).join(", named ");
  const head = `${plain(file)}:${line}: ${kind}${names && ` (${plain(names)})`}`;
  return `${head}\n  ${plain(consequence)}\n  Fix: ${plain(fix)}\n`;
}

export function formatReport(report: Report): string {
  const counts = (["error", "warning"] as const).map((severity) => {
    const count = countOf(report, severity);
    return `${count || "no"} ${severity}${count === 1 ? "" : "s"}`;
  });
  const summary = `Checked ${plain(report.checked.join(", "))}: ${counts.join(", ")}.`;
  return [...report.findings.map(formatFinding), ...report.notes.map(plain), summary].join("\n");
}
