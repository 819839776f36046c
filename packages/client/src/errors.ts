export interface ServiceErrorDetails {
  readonly status?: number | undefined;
  /** Asking again cannot help: a bad request or a bad key. */
  readonly permanent?: boolean;
  /** The service may have raised a card before the call failed. */
  readonly mayExist?: boolean;
  readonly cause?: unknown;
}

/** A call to the approval service failed. The message never holds a key or the agent's text. */
export class ServiceError extends Error {
  override readonly name = "ServiceError";
  readonly status: number | undefined;
  readonly permanent: boolean;
  readonly mayExist: boolean;

  constructor(message: string, details: ServiceErrorDetails = {}) {
    super(message, { cause: details.cause });
    this.status = details.status;
    this.permanent = details.permanent ?? false;
    this.mayExist = details.mayExist ?? false;
  }
}

export type ReceiptErrorCode =
  | "malformed"
  | "unknown_key"
  | "key_not_valid_then"
  | "bad_signature"
  | "other_approval"
  | "other_decision"
  | "other_subject"
  | "decided_before_asked"
  | "not_decided_by_a_person";

/** A receipt does not prove what it should. Codes are public API. */
export class ReceiptError extends Error {
  override readonly name = "ReceiptError";
  readonly code: ReceiptErrorCode;

  constructor(code: ReceiptErrorCode, message: string) {
    super(message);
    this.code = code;
  }
}
