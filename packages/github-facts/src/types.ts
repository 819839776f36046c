import type { Facts, Need } from "@oked-openshell/classifier";
import type { CanonicalRequest } from "@oked-openshell/request";

export interface LookupEvent {
  /** `default_branch`, `pull`, and so on: a fixed set. */
  readonly kind: string;
  readonly repo: string | null;
  readonly ok: boolean;
  readonly status: number | null;
  readonly ms: number;
}

export interface GithubFactsOptions {
  readonly apiUrl: string;
  /** Without one nothing is looked up, and every need is answered at once as unknown. */
  readonly token?: string | undefined;
  readonly lookupTimeoutMs: number;
  readonly protectedBranches: readonly string[];
  readonly enterpriseHosts?: readonly string[];
  readonly onLookup?: (event: LookupEvent) => void;
  readonly now?: () => number;
}

/** The facts of one request. `get` reads the caches, and an answer once given never changes. */
export interface Inquiry extends Facts {
  /** Never rejects. Afterwards `get` answers each of these needs, if only as unknown. */
  lookUp(needs: readonly Need[]): Promise<void>;
}

export interface GithubFacts {
  /** Cheap, and does no I/O. With `freshPulls`, no pull request is read from a cache. */
  inquire(request: CanonicalRequest, options?: { readonly freshPulls?: boolean }): Inquiry;
  /** Drops what is cached about a repository that is about to change; null drops all of them. */
  forget(repo: string | null): void;
  close(): Promise<void>;
}
