import type { Unknown } from "@oked-openshell/classifier";
import { createApi } from "./api.ts";
import { createCaches } from "./caches.ts";
import { createChanges } from "./changes.ts";
import { RequestInquiry } from "./inquiry.ts";
import { siteOf } from "./site.ts";
import type { GithubFacts, GithubFactsOptions, Inquiry } from "./types.ts";

const NO_TOKEN: Unknown = { unknown: "No GitHub read token is set.", noAccess: true };
const TOKENLESS: Inquiry = { get: () => NO_TOKEN, lookUp: async () => {} };

/**
 * Answers the classifier's needs with read-only, cached calls to GitHub. A lookup never throws: what
 * cannot be learnt is answered as unknown, with the reason. The token is not tried until it is needed.
 *
 * @example
 * const github = createGithubFacts({ apiUrl, token, lookupTimeoutMs: 2000, protectedBranches: ["main"] });
 * const inquiry = github.inquire(request);
 * const need = { site: "github.com", type: "repository", repo: "acme/web" } as const;
 * await inquiry.lookUp([need]);
 * inquiry.get(need); // { repo: "acme/web", defaultBranch: "main" }
 */
export function createGithubFacts(options: GithubFactsOptions): GithubFacts {
  const { onLookup, now = Date.now } = options;
  const token = options.token?.trim();
  if (!token) return { inquire: () => TOKENLESS, forget() {}, async close() {} };

  const url = new URL(options.apiUrl);
  const api = createApi({ url, token, timeoutMs: options.lookupTimeoutMs, now, onLookup });
  const changes = createChanges(now);
  const sources = {
    site: siteOf(url, options.enterpriseHosts ?? []),
    ask: api.ask,
    caches: createCaches(now, changes),
    packMemory: { held: 0 },
    protectedBranches: options.protectedBranches,
  };
  return {
    inquire: (request, inquiry) => new RequestInquiry(sources, request, inquiry?.freshPulls ?? false),
    forget: (repo) => changes.announce(repo),
    close: () => api.close(),
  };
}
