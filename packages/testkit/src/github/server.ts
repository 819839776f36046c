import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { type IncomingMessage, type ServerResponse, createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { GithubError, found } from "./errors.ts";
import { type SeenRequest, describeRequest, send, serve } from "./exchange.ts";
import { type Fault, faultAnswer } from "./faults.ts";
import type { Repository } from "./repository.ts";
import type { Access } from "./rest.ts";
import { Site } from "./site.ts";

export interface GithubOptions {
  /** The gate's token, which may only read. */
  readonly token?: string;
  /** With one, no other token is known and a write needs it. Without, any other caller is the agent. */
  readonly agentToken?: string;
  readonly latencyMs?: number;
  /** False takes the Contents permission from the read token. */
  readonly contentsAccess?: boolean;
  /** False keeps no list of requests, for long runs. */
  readonly record?: boolean;
}

export interface FaultOptions {
  /** One by default. `Infinity` lasts until `heal()`. */
  readonly times?: number;
  readonly when?: (request: SeenRequest) => boolean;
  readonly retryAfterSeconds?: number;
}

export interface Github {
  /** Serves the API, uploads and git: `${url}/repos/acme/web`, `${url}/acme/web.git`. */
  readonly url: string;
  readonly port: number;
  readonly token: string;
  latencyMs: number;
  contentsAccess: boolean;
  /** In order of arrival. Set its length to 0 to start afresh. */
  readonly requests: SeenRequest[];
  readonly writes: SeenRequest[];
  /** acme/web by default. */
  repo(name?: string): Repository;
  /** Its first commit has a README and .github/workflows/ci.yml. */
  addRepo(name: string, defaultBranch?: string): Repository;
  fork(parent: string, name: string): Repository;
  /** The old name then redirects to `/repositories/{id}`: 301 for reads, 307 for writes. */
  rename(from: string, to: string): void;
  /** Spoils the next request, before it has any effect. */
  fail(fault: Fault, options?: FaultOptions): void;
  heal(): void;
  close(): Promise<void>;
}

function tokenOf(authorization = ""): string {
  const [scheme = "", value = ""] = authorization.split(" ");
  return scheme.toLowerCase() === "basic"
    ? Buffer.from(value, "base64").toString().replace(/^.*:/, "")
    : value;
}

function seed(site: Site): void {
  const web = site.create("acme/web");
  web.commit({
    branch: "fix-login",
    files: { "login.js": "export const fixed = true;\n" },
    message: "Fix login",
  });
  web.addIssue({ number: 1, title: "Login is broken" });
  web.addPull({ number: 42, title: "Fix login", head: "fix-login" });
}

/**
 * Plays api.github.com, uploads.github.com and github.com on one loopback port, over real git
 * repositories. It starts with acme/web: `main`, `fix-login`, issue #1 and PR #42 "Fix login".
 * Lists are not paged, and there are no branch protections or checks.
 *
 * @example
 * const github = await startGithub();
 * const head = github.repo().moveHead(42);
 * await fetch(`${github.url}/repos/acme/web/pulls/42/merge`, { method: "PUT" });
 * github.writes; // [{ method: "PUT", status: 200, ... }]
 */
export async function startGithub(options: GithubOptions = {}): Promise<Github> {
  const { token = "github_pat_standin_read_token", agentToken, record = true } = options;
  const dir = mkdtempSync(join(tmpdir(), "github-stand-in-"));
  const site = new Site(dir);
  seed(site);
  let faults: (FaultOptions & { fault: Fault; left: number })[] = [];

  function accessOf({ headers, query, write }: SeenRequest): Access {
    const given = tokenOf(headers.authorization);
    if (given === token) return { write: false, contents: github.contentsAccess };
    if (agentToken === undefined || given === agentToken) return { write: true, contents: true };
    if (given || write || query === "service=git-receive-pack") throw new GithubError(401, "Bad credentials");
    return { write: false, contents: true };
  }

  async function handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const seen = describeRequest(request);
    if (record) github.requests.push(seen);
    const planned = faults.find(({ left, when }) => left > 0 && (when?.(seen) ?? true));
    if (planned) planned.left--;
    if (github.latencyMs > 0) await sleep(github.latencyMs);
    if (planned?.fault === "drop") return void response.destroy();
    try {
      if (planned) send(response, faultAnswer(planned.fault, planned.retryAfterSeconds ?? 1));
      else await serve(site, accessOf(seen), seen, request, response);
    } catch (error) {
      if (response.headersSent) return void response.destroy();
      const status = error instanceof GithubError ? error.status : 500;
      // git sends its credentials only when it is asked for them.
      if (status === 401) response.setHeader("www-authenticate", 'Basic realm="GitHub"');
      send(response, { status, json: { message: (error as Error).message, status: String(status) } });
    }
    seen.status = response.statusCode;
  }

  const server = createServer(
    { keepAliveTimeout: 60_000 },
    (request, response) => void handle(request, response),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;

  const github: Github = {
    url: `http://127.0.0.1:${port}`,
    port,
    token,
    latencyMs: options.latencyMs ?? 0,
    contentsAccess: options.contentsAccess ?? true,
    requests: [],
    get writes() {
      return github.requests.filter(({ write }) => write);
    },
    repo: (name = "acme/web") => found(site.byName(name), `The stand-in has no repository ${name}`),
    addRepo: (name, defaultBranch) => site.create(name, defaultBranch),
    fork: (parent, name) => site.fork(github.repo(parent), name),
    rename: (from, to) => site.rename(github.repo(from), to),
    fail: (fault, how = {}) => void faults.push({ ...how, fault, left: how.times ?? 1 }),
    heal: () => void (faults = []),
    async close() {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await closed;
      rmSync(dir, { recursive: true, force: true, maxRetries: 3 });
    },
  };
  return github;
}
