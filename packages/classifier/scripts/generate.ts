import { writeFileSync } from "node:fs";
import { renderTables } from "./tables.ts";

const root = new URL("../", import.meta.url);
for (const [path, source] of Object.entries(renderTables())) writeFileSync(new URL(path, root), source);

// The page is made from the catalog, which must load the tables that were just written.
const { renderReference } = await import("./reference.ts");
writeFileSync(new URL("../../docs/operations.md", root), renderReference());
