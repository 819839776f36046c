export { canonicalize } from "./canonicalize.ts";
export { type BodyCollector, createBodyCollector } from "./collector.ts";
export { holdsCredential, holdsPlaceholder, MASK, maskCredentials } from "./credentials.ts";
export { binding, requestHash, unusualHeaders } from "./identity.ts";
export { isReadMethod } from "./interpret.ts";
export { entriesOf, isJsonArray, isJsonObject } from "./json.ts";
export { MAX_BODY_BYTES } from "./limits.ts";
export { routeOf } from "./route.ts";
export type * from "./types.ts";
