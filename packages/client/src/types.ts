export type Decision = "approved" | "denied" | "timed_out";

export interface ApprovalRequest {
  readonly action: string;
  readonly description: string;
  readonly tier: string;
  readonly fields: Readonly<Record<string, string>>;
  readonly nonce: string;
  /** Unique to this approval. It travels in `fields`, and `find` seeks it. */
  readonly marker: string;
  /** `source` is signed. */
  readonly metadata: { readonly source: string } & Readonly<Record<string, unknown>>;
}

/** What the service said. None of it is trusted until `verify` has passed. */
export interface Answer {
  readonly approvalId: string | null;
  readonly decision: Decision;
  /** The envelope as it arrived, or null when there was none. */
  readonly receipt: unknown;
}

/** What a receipt must be about. */
export interface Expectation {
  readonly approvalId: string;
  readonly decision: Decision;
  readonly source: string;
  readonly action: string;
  readonly description: string;
  readonly nonce: string;
  /** Epoch milliseconds. A decision from before we asked is a replay. */
  readonly askedAt: number;
  readonly acceptRuleApprovals: boolean;
}

export interface VerifiedDecision {
  readonly receiptId: string;
  readonly decision: Decision;
  /** The signed time, in epoch milliseconds. */
  readonly decidedAt: number;
}

export interface CallOptions {
  readonly signal?: AbortSignal | undefined;
}

export interface FindOptions extends CallOptions {
  /** The service once said that the card exists, so it takes firm proof to call it absent. */
  readonly wasRaised?: boolean;
  /** Leaves the history unread, so a miss proves nothing. For a caller that will hear of a decision anyway. */
  readonly pendingOnly?: boolean;
}

export interface HoldOptions extends CallOptions {
  /** How long to hold the call before giving up on it. */
  readonly holdMs: number;
  /** Called when the headers arrive: the card exists from then on. */
  readonly onAccepted?: () => void;
}

/** Calls fail with `ServiceError`. */
export interface OkedClient {
  /** Raises a card, and holds the call until it is decided. It never repeats the call. */
  ask(request: ApprovalRequest, options: HoldOptions): Promise<Answer>;
  /**
   * Seeks an approval in the pending list, then in the history, and gives its id. Undefined only if both
   * answered without it. Null if the pending list may have been cut short, and so proves nothing.
   */
  find(marker: string, askedAt: number, options?: FindOptions): Promise<string | null | undefined>;
  /** Undefined while the approval is pending or unknown. */
  status(approvalId: string, options?: CallOptions): Promise<Answer | undefined>;
  /** Throws `ReceiptError` when the receipt will never count, and `ServiceError` when the keys are out of reach. */
  verify(receipt: unknown, expected: Expectation, options?: CallOptions): Promise<VerifiedDecision>;
  /** Resolves when the service accepts the API key. It raises no card. */
  checkKey(options?: CallOptions): Promise<void>;
  /** Ends every call, held ones too. Their approvals stay open at the service. */
  close(): Promise<void>;
}

export interface OkedClientOptions {
  readonly apiUrl: string;
  readonly apiKey: string;
  /** `name/version`. */
  readonly client: string;
}
