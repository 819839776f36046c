import type { Diagnostics } from "./types.ts";

const FAILED = "Request could not be processed by configured middleware";

/** The supervisor answers the agent itself, and the request does not arrive upstream. */
export class Refusal extends Error {
  readonly status: number;
  /** The part of the JSON answer that says why. */
  readonly json: { error: string; detail?: string; reason_code?: string; failure_code?: string };
  metadata: Diagnostics["metadata"] = {};

  constructor(status: number, json: Refusal["json"], cause?: unknown) {
    super(json.failure_code ?? json.reason_code ?? json.error, { cause });
    this.status = status;
    this.json = json;
  }
}

export function denial({ reasonCode, metadata }: Pick<Diagnostics, "reasonCode" | "metadata">): Refusal {
  const json = { error: "middleware_denied", detail: "Request rejected by configured middleware" };
  return Object.assign(new Refusal(403, reasonCode ? { ...json, reason_code: reasonCode } : json), {
    metadata,
  });
}

/** The middleware broke the protocol, or could not be heard. The stand-in always fails closed. */
export function failure(code: string, cause?: unknown): Refusal {
  return new Refusal(403, { error: "middleware_failed", detail: FAILED, failure_code: code }, cause);
}

export const violation = (what: string): Refusal => failure("middleware_lifecycle_violation", what);
export const noCapacity = (): Refusal => new Refusal(503, { error: "middleware_failed", detail: FAILED });
