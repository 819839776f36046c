import manifest from "../package.json" with { type: "json" };

export const PRODUCT = "oked-openshell";
export const VERSION: string = manifest.version;
/** How we name ourselves to the approval service and in the log. */
export const CLIENT = `${PRODUCT}/${VERSION}`;
