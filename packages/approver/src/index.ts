/// <reference types="node" preserve="true" />
export { type Admin, openAdmin } from "./admin.ts";
export { type Approver, type ApproverOptions, startApprover } from "./approver.ts";
export { ApproverError } from "./errors.ts";
export { LIMITS } from "./limits.ts";
export type { ApiKey } from "./store/api-keys.ts";
export { OWNER } from "./store/people.ts";
export type * from "./surface.ts";
