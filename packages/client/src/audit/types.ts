import type { ReceiptErrorCode } from "../errors.ts";
import type { ReceiptBody, ReceiptKey } from "../formats.ts";

/** Codes are public API. */
export type FaultCode =
  | ReceiptErrorCode
  | "unreadable"
  | "empty"
  | "repeated_seq"
  | "gap"
  | "broken_link"
  | "wrong_head"
  | "missing_tail"
  | "missing_head"
  | "too_many_faults";

/** `where` and `message` may quote the file: escape them before showing them. */
export interface Fault {
  readonly code: FaultCode;
  readonly where: string;
  readonly message: string;
}

export interface ChainSummary {
  readonly chainId: string;
  readonly first: number;
  readonly last: number;
  /** The signed head, without which receipts cut from the end would not show. */
  readonly head: { readonly seq: number; readonly issuedAt: string } | undefined;
}

export interface Signer {
  readonly key: ReceiptKey;
  /** Where the key came from. A bundle's own keys vouch for nothing: whoever made it chose them. */
  readonly source: "given" | "pinned" | "bundle";
}

export interface Audit {
  /** `consistent`: there is no fault, but a signer is known only from the bundle itself. */
  readonly verdict: "verified" | "consistent" | "failed";
  readonly faults: readonly Fault[];
  readonly receipts: number;
  /** The receipt, when the file is a single one. */
  readonly only: ReceiptBody | undefined;
  readonly chains: readonly ChainSummary[];
  readonly signers: readonly Signer[];
}

export interface AuditOptions {
  /** The only keys to trust. By default, OKed's pinned production key. */
  readonly keys?: readonly ReceiptKey[] | undefined;
}
