import * as z from "zod";
import { Failure } from "./failure.ts";
import { createRateLimit } from "./rate-limit.ts";
import type { LookupEvent } from "./types.ts";

/** Well under the 100 concurrent requests at which GitHub starts to refuse. */
const MAX_CONNECTIONS = 32;
/** Running or queued. A longer queue would only time out. */
const MAX_OPEN_CALLS = 512;
/** Holds a root tree of about 15,000 entries. */
const MAX_RESPONSE_BYTES = 4 * 1024 * 1024;
/** On HTTP/2, which GitHub offers, each connection would carry a hundred calls at once. */
const POOL_OPTIONS = { connections: MAX_CONNECTIONS, allowH2: false, maxResponseSize: MAX_RESPONSE_BYTES };
const MAX_REDIRECTS = 2;
const REDIRECTS = new Set([301, 302, 307, 308]);

export interface Call<T> {
  readonly kind: "default_branch" | "repository" | "pull" | "node" | "ref" | "commit" | "tree" | "compare";
  readonly repo: string | null;
  /** A REST path, already encoded, or a GraphQL query. */
  readonly target: string | { readonly query: string; readonly variables: object };
  readonly schema: z.ZodType<T>;
  /** A 404 is an answer like any other, and is not reported as a failed lookup. */
  readonly mayBeMissing?: boolean;
}

/** Rejects only with a `Failure`. */
export type Ask = <T>(call: Call<T>) => Promise<T>;

export interface Api {
  readonly ask: Ask;
  close(): Promise<void>;
}

interface ApiOptions {
  readonly url: URL;
  readonly token: string;
  readonly timeoutMs: number;
  readonly now: () => number;
  readonly onLookup: ((event: LookupEvent) => void) | undefined;
}

const complaintSchema = z.object({
  message: z.string().optional(),
  errors: z.array(z.object({ type: z.string().optional() })).catch([]),
});

/** The only code that holds the token. Its pool can reach one origin, whatever a path or redirect says. */
export function createApi({ url, token, timeoutMs, now, onLookup }: ApiOptions): Api {
  // undici is large, and a gate that has no token never gets here.
  const pool = import("undici").then(({ default: { Pool } }) => new Pool(url.origin, POOL_OPTIONS));
  const rateLimit = createRateLimit(now);
  const restPrefix = url.pathname.replace(/\/+$/, "");
  const graphqlPath = `${restPrefix.replace(/\/api\/v3$/, "/api")}/graphql`;
  const headers = {
    accept: "application/vnd.github+json",
    authorization: `Bearer ${token}`,
    "user-agent": "oked-openshell",
  };
  let openCalls = 0;

  async function exchange<T>(
    call: Call<T>,
    signal: AbortSignal,
    seen: { status: number | null },
  ): Promise<T> {
    const { target } = call;
    let path = typeof target === "string" ? restPrefix + target : graphqlPath;
    const request =
      typeof target === "string"
        ? { method: "GET", headers }
        : {
            method: "POST",
            headers: { ...headers, "content-type": "application/json" },
            body: JSON.stringify(target),
          };
    for (let redirects = 0; ; redirects++) {
      const response = await (await pool).request({ ...request, path, signal });
      const status = (seen.status = response.statusCode);
      const body = parseJson(await response.body.text());
      if (REDIRECTS.has(status) && redirects < MAX_REDIRECTS) {
        const next = new URL(String(response.headers["location"]), url.origin + path);
        if (next.origin !== url.origin) throw new Failure("GitHub redirected the lookup to another host.");
        path = next.pathname + next.search;
        continue;
      }
      const complaint = complaintOf(status, body);
      if (rateLimit.observe(quotaOf(call), status, response.headers, complaint)) throw rateLimited();
      if (status !== 200) throw refusal(status, complaint);
      const parsed = call.schema.safeParse(body);
      if (!parsed.success) throw new Failure("GitHub's answer was not in the expected form.");
      return parsed.data;
    }
  }

  async function ask<T>(call: Call<T>): Promise<T> {
    if (rateLimit.isPaused(quotaOf(call))) throw rateLimited();
    if (openCalls >= MAX_OPEN_CALLS)
      throw new Failure("Too many GitHub lookups are running.", { local: true });
    const started = performance.now();
    const seen: { status: number | null } = { status: null };
    const abort = new AbortController();
    // undici heeds an abort only once the call has a connection, so the deadline is raced as well.
    const deadline = Promise.withResolvers<never>();
    const timer = setTimeout(() => {
      deadline.reject(new Failure("GitHub did not answer in time."));
      abort.abort();
    }, timeoutMs);
    let ok = false;
    try {
      openCalls++;
      const answer = exchange(call, abort.signal, seen).finally(() => openCalls--);
      const value = await Promise.race([answer, deadline.promise]);
      ok = true;
      return value;
    } catch (error) {
      ok = call.mayBeMissing === true && seen.status === 404;
      // Other errors are dropped whole, since their text could quote a header.
      if (error instanceof Failure) throw error;
      throw new Failure(
        seen.status ? "GitHub's answer was too long or cut short." : "GitHub could not be reached.",
      );
    } finally {
      clearTimeout(timer);
      const ms = Math.round(performance.now() - started);
      onLookup?.({ kind: call.kind, repo: call.repo, ok, status: seen.status, ms });
    }
  }

  return { ask, close: async () => (await pool).destroy() };
}

function quotaOf(call: Call<unknown>): "rest" | "graphql" {
  return typeof call.target === "string" ? "rest" : "graphql";
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** A successful answer's `message` is a commit's, which an agent wrote. Only GraphQL complains with a 200. */
function complaintOf(status: number, body: unknown): string {
  const { data } = complaintSchema.safeParse(body);
  return (status === 200 ? data?.errors.map((error) => error.type).join() : data?.message) ?? "";
}

function rateLimited(): Failure {
  return new Failure("GitHub's rate limit for the read token is used up.", { local: true });
}

function refusal(status: number, complaint: string): Failure {
  if (status === 403 && /not accessible by/i.test(complaint)) {
    return new Failure("The read token lacks the permission for this lookup.", { noAccess: true });
  }
  if (status === 401) return new Failure("GitHub does not accept the read token.");
  if (status === 404)
    return new Failure("GitHub does not have it, or hides it from the read token.", { status });
  return new Failure(`GitHub answered the lookup with status ${status}.`, { status });
}
