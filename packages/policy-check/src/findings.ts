export type Severity = "error" | "warning";

/** Every code, with its severity. Codes are public API. */
export const SEVERITIES = {
  policy_invalid: "error",
  rules_without_protocol: "error",
  rules_on_tcp: "error",
  audit_mode: "error",
  read_only_widened: "error",
  enforcement_conflict: "error",
  endpoint_conflict: "error",
  github_not_gated: "error",
  github_tls_skip: "error",
  github_raw_tcp: "error",
  fail_open: "error",
  later_middleware: "error",
  gate_selected_twice: "error",
  hook_versions_mixed: "error",
  gate_port_exposed: "error",
  host_not_gated: "warning",
  websocket_not_gated: "warning",
  encoded_slash_missing: "warning",
  interpreter_binary: "warning",
  script_binary: "warning",
  no_binaries: "warning",
  credential_binding_missing: "warning",
  mcp_endpoint_unknown: "warning",
  npm_audit_denied: "warning",
  hook_versions_may_mix: "warning",

  gateway_invalid: "error",
  gate_not_registered: "error",
  middleware_not_registered: "error",
  name_mismatch: "error",
  endpoint_mismatch: "error",
  transport_mismatch: "error",
  token_claims_mismatch: "error",
  bindings_mismatch: "error",
  payload_limit_mismatch: "error",
  timeout_too_short: "error",

  // These need the gate's config file or the network, so only `oked-openshell doctor` raises them.
  config_invalid: "error",
  approval_key_missing: "error",
  approval_key_rejected: "error",
  approval_service_unreachable: "error",
  github_token_rejected: "error",
  github_token_limited: "warning",
  github_unreachable: "warning",
  pending_window_differs: "warning",
  rule_never_matches: "warning",
} as const satisfies Record<string, Severity>;

export type Code = keyof typeof SEVERITIES;

export interface Place {
  readonly file: string;
  readonly line: number;
  /** The key of the network rule or middleware entry, or the name of the config rule, where there is one. */
  readonly rule: string | null;
  /** The rule's `name`, where that differs from its key. OpenShell's denials and logs use it. */
  readonly ruleName?: string;
}

export interface Finding extends Place {
  readonly code: Code;
  readonly severity: Severity;
  /** What happens as things stand, in a sentence. */
  readonly consequence: string;
  readonly fix: string;
}

export function createFinding(code: Code, place: Place, consequence: string, fix: string): Finding {
  return { code, severity: SEVERITIES[code], ...place, consequence, fix };
}

/** Errors first, then by file and line, with no finding twice. */
export function inOrder(findings: readonly Finding[]): Finding[] {
  const distinct = new Map(findings.map((finding) => [JSON.stringify(finding), finding]));
  return [...distinct.values()].sort(
    (a, b) => a.severity.localeCompare(b.severity) || a.file.localeCompare(b.file) || a.line - b.line,
  );
}
