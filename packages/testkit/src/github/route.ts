import type { Repository } from "./repository.ts";
import type { Site } from "./site.ts";

export interface Call<Body> {
  readonly site: Site;
  readonly repo: Repository;
  readonly query: URLSearchParams;
  /** The parsed JSON. Its shape is taken on trust. */
  readonly body: Body;
  /** Size and hash of the raw body. */
  readonly upload: { readonly size: number; readonly sha256: string };
}

export interface Route {
  readonly pattern: RegExp;
  readonly status: number;
  handle(call: Call<never>, ...params: string[]): unknown;
}

/** A route under one repository. In `"GET /git/trees/*"`, `*` is any text and `#` a number. */
export function route<Body>(
  template: string,
  status: number,
  handle: (call: Call<Body>, ...params: string[]) => unknown,
): Route {
  const source = template.replaceAll(".", "\\.").replaceAll("*", "(.*)").replaceAll("#", "(\\d+)");
  return { pattern: new RegExp(`^${source}$`), status, handle };
}
