/// <reference types="node" preserve="true" />
export { MARKER_FIELD } from "./api.ts";
export { auditReceipts } from "./audit/audit.ts";
export { MAX_PROOF_BYTES, parseKeyList } from "./audit/read-proof.ts";
export type * from "./audit/types.ts";
export { type BundleContents, writeBundle } from "./audit/write-bundle.ts";
export { createOkedClient } from "./client.ts";
export { digest } from "./digest.ts";
export { verifySignedBy } from "./envelope.ts";
export { ReceiptError, type ReceiptErrorCode, ServiceError } from "./errors.ts";
export {
  type ChainHead,
  type ChainHeadBody,
  chainHeadSchema,
  type Decider,
  type Envelope,
  keyListSchema,
  type Receipt,
  type ReceiptBody,
  type ReceiptKey,
  receiptSchema,
} from "./formats.ts";
export { publicKeyOf, signEnvelope, type SigningKey } from "./sign.ts";
export { type Subject, subjectOf, type SubjectParts } from "./subject.ts";
export type * from "./types.ts";
