import { readdirSync, readFileSync } from "node:fs";
import { extname } from "node:path";

const TYPES = new Map([
  [".html", "text/html; charset=utf-8"],
  [".css", "text/css; charset=utf-8"],
  [".js", "text/javascript; charset=utf-8"],
  [".svg", "image/svg+xml"],
]);

export interface Asset {
  readonly type: string;
  readonly text: string;
}

/** The page's files by name. A request chooses among these, and never names a path on disk. */
export function readAssets(): Map<string, Asset> {
  const folder = new URL("../assets/", import.meta.url);
  const assets = new Map<string, Asset>();
  for (const name of readdirSync(folder)) {
    const type = TYPES.get(extname(name));
    if (type) assets.set(name, { type, text: readFileSync(new URL(name, folder), "utf8") });
  }
  return assets;
}
