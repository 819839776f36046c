// What the two generations of hook share: reading a request's head, and wording a verdict.
import { type Log, REASONS, type Sandbox, type Verdict } from "@oked-openshell/gate";
import type { RawBody, RawRequest } from "@oked-openshell/request";
import {
  type HttpHeader,
  type HttpRequestTarget,
  type RequestContext,
  SupervisorMiddlewarePhase,
} from "../gen/openshell/middleware/v1/common_pb.ts";
import type { Call } from "../grpc/call.ts";

/** A caller's text in a log line or a reply. OpenShell fails a reply whose metadata is too long. */
export function bounded(text: string): string {
  return text.slice(0, 200);
}

/** Throws if the caller's token is another sandbox's. */
export function sandboxOf(context: RequestContext | undefined, call: Call): Sandbox {
  const id = context?.sandboxId ?? "";
  call.assertSandbox(id);
  return { id, name: context?.sandbox ?? "" };
}

export function isOurPhase(phase: SupervisorMiddlewarePhase): boolean {
  return phase === SupervisorMiddlewarePhase.PRE_CREDENTIALS;
}

export function toRequest(
  target: HttpRequestTarget,
  headers: readonly HttpHeader[],
  body: RawBody,
): RawRequest {
  const { method, scheme, host, port, path, query } = target;
  return { method, scheme, host, port, path, query, headers, body };
}

/** Logs and denies an evaluation that has no target, or is for a phase that we never bound. */
export function misdirected(phase: SupervisorMiddlewarePhase, sandbox: Sandbox, log: Log): Verdict {
  const error = isOurPhase(phase) ? "the evaluation has no target" : "the phase is not pre_credentials";
  log("evaluate_error", { requestHash: null, error, latencyMs: 0 });
  const unknown = { operation: null, tier: null, requestHash: null, approvalId: null, receiptId: null };
  const verdict = { reasonCode: REASONS.unavailable, ...unknown };
  const unjudged = { kind: null, resource: null, source: null, rule: null, retryOf: null, latencyMs: 0 };
  const asker = { sandbox: sandbox.name || null, sandboxId: sandbox.id || null };
  log("evaluate", { ...asker, decision: "deny", ...verdict, ...unjudged });
  return verdict;
}

export function metadataOf({
  operation,
  tier,
  requestHash,
  approvalId,
  receiptId,
}: Verdict): Record<string, string> {
  const metadata: Record<string, string> = {};
  if (operation) metadata["operation"] = bounded(operation);
  if (tier) metadata["tier"] = tier;
  if (requestHash) metadata["request_hash"] = requestHash.slice(0, 16);
  if (approvalId) metadata["approval_id"] = bounded(approvalId);
  if (receiptId) metadata["receipt_id"] = bounded(receiptId);
  return metadata;
}
