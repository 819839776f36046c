/** The parts of an approval request that its receipt signs. Its fields and tier are not among them. */
export interface SubjectParts {
  readonly operatorId: string | null;
  readonly approvalId: string;
  readonly source: string;
  readonly action: string;
  readonly description?: string | null | undefined;
  readonly nonce?: string | null | undefined;
  readonly toolInput?: unknown;
}

export interface Subject {
  readonly type: "tool_call";
  readonly operator_id: string | null;
  readonly request_id: string;
  readonly source: string;
  readonly action: string;
  readonly description: string | null;
  readonly tool_input: unknown;
  readonly client_nonce: string | null;
}

/**
 * What a receipt's `subject_digest` is the digest of. A lone surrogate cannot be signed, so it becomes
 * U+FFFD, as it does when `ask` sends it.
 *
 * @example digest(subjectOf({ operatorId, approvalId, source: "openshell", action, description, nonce }))
 */
export function subjectOf(parts: SubjectParts): Subject {
  return {
    type: "tool_call",
    operator_id: parts.operatorId,
    request_id: parts.approvalId,
    source: parts.source.toWellFormed(),
    action: parts.action.toWellFormed(),
    description: parts.description?.toWellFormed() ?? null,
    tool_input: parts.toolInput ?? null,
    client_nonce: parts.nonce?.toWellFormed() ?? null,
  };
}
