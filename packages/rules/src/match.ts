/**
 * How far a matcher holds. They are ordered, so that several matchers hold as far as the weakest.
 * Only `FULLY` can lower a tier. Anything above `NOT` can raise one.
 */
export type Match = typeof NOT | typeof PENDING | typeof PARTLY | typeof FULLY;

export const NOT = 0;
/** A lookup may yet decide it either way. */
export const PENDING = 1;
/** It holds for some of a list, or for one reading of the request, or we can never know. */
export const PARTLY = 2;
export const FULLY = 3;
