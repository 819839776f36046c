import { existsSync, readFileSync } from "node:fs";

/** The bundle has a copy of oked-wait among its assets. A run from source takes the original. */
export function readOkedWait(): Buffer {
  const bundled = new URL("../assets/oked-wait.mjs", import.meta.url);
  return readFileSync(
    existsSync(bundled) ? bundled : new URL("../../wait/src/oked-wait.mjs", import.meta.url),
  );
}
