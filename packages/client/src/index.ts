export { ReceiptError, type ReceiptErrorCode, ServiceError } from "./errors.ts";
export type * from "./types.ts";
