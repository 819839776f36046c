/** The only text of ours that the agent ever sees. */
export const REASONS = {
  pending: "oked_approval_pending_retry_same_request_every_60s_up_to_10m",
  denied: "oked_denied_by_reviewer_do_not_retry",
  timedOut: "oked_approval_timed_out_ask_your_user",
  unavailable: "oked_unavailable_request_blocked",
  tooMany: "oked_too_many_open_approvals_retry_later",
  uninspectable: "oked_request_cannot_be_inspected_do_not_retry",
} as const;

export type ReasonCode = (typeof REASONS)[keyof typeof REASONS];
