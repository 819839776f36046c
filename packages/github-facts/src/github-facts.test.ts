import { once } from "node:events";
import { createServer } from "node:http";
import { createSecureServer } from "node:http2";
import { getCACertificates, setDefaultCACertificates } from "node:tls";
import { canonicalize } from "@oked-openshell/request";
import { type Github, startGithub } from "@oked-openshell/testkit/github";
import { createAuthority } from "@oked-openshell/testkit/supervisor";
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, onTestFinished, test } from "vitest";
import { createGithubFacts } from "./index.ts";

const MINUTE = 60_000;
const site = "github.com";
const web = { site, type: "repository", repo: "acme/web" };
const pull = { site, type: "pull", repo: "acme/web", number: 42 };
const node = (id) => ({ site, type: "node", id });
const head = { method: "GET", scheme: "https", host: "api.github.com", port: 443, path: "/", query: "" };
const request = canonicalize({ ...head, headers: [], body: new Uint8Array() });

let github: Github;
let clock: number;
let events;

beforeAll(async () => void (github = await startGithub()));
afterAll(() => github.close());
beforeEach(() => {
  clock = Date.now();
  events = [];
  github.requests.length = 0;
});
afterEach(() => {
  github.heal();
  github.contentsAccess = true;
  github.repo().defaultBranch = "main";
});

function setUp(options = {}) {
  const facts = createGithubFacts({
    apiUrl: github.url,
    token: github.token,
    lookupTimeoutMs: 20_000,
    protectedBranches: [],
    now: () => clock,
    onLookup: (event) => events.push(event),
    ...options,
  });
  onTestFinished(() => facts.close());
  async function askAll(needs, how?) {
    const inquiry = facts.inquire(request, how);
    await inquiry.lookUp(needs);
    return needs.map((need) => inquiry.get(need));
  }
  const ask = async (need, how?) => (await askAll([need], how))[0];
  return { facts, ask, askAll, peek: (need) => facts.inquire(request).get(need) };
}

/** A server that answers as the stand-in would not. */
async function serve(handle) {
  const seen = [];
  const server = createServer((incoming, response) => {
    seen.push(incoming.url);
    handle(response, incoming);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { apiUrl: `http://127.0.0.1:${server.address().port}`, seen };
}
const json = (response, body, status = 200, headers = {}) =>
  response.writeHead(status, headers).end(JSON.stringify(body));
const unknown = (text) => ({ unknown: expect.stringContaining(text) });

describe("answers", () => {
  test("repositories by name and id, and pull requests", async () => {
    const found = { repo: "acme/web", defaultBranch: "main" };
    const byId = { site, type: "repositoryId", id: String(github.repo().id) };
    const headCommit = github.repo().tip("fix-login");
    expect(await setUp().askAll([{ ...web, repo: "ACME/Web" }, byId, pull])).toEqual([
      found,
      found,
      {
        repo: "acme/web",
        number: 42,
        title: "Fix login",
        base: "main",
        head: "fix-login",
        headRepo: "acme/web",
        headCommit,
      },
    ]);
    expect(events).toContainEqual({
      kind: "pull",
      repo: "acme/web",
      ok: true,
      status: 200,
      ms: expect.any(Number),
    });
  });

  test("node ids share one call, and one that fails spoils no other", async () => {
    const repo = github.repo();
    const ids = [
      repo.pull(42).nodeId,
      "PR_nothing",
      repo.issue(1).nodeId,
      repo.nodeId,
      repo.refNodeId("refs/heads/fix-login"),
      repo.comment(repo.issue(1), "Hello").nodeId,
      repo.review(repo.pull(42)).nodeId,
    ];
    expect(await setUp().askAll(ids.map(node))).toEqual([
      expect.objectContaining({
        type: "pull",
        repo: "acme/web",
        number: 42,
        base: "main",
        headCommit: repo.tip("fix-login"),
      }),
      unknown("does not know this id"),
      { type: "issue", repo: "acme/web", number: 1, title: "Login is broken" },
      { type: "repository", repo: "acme/web", defaultBranch: "main" },
      { type: "ref", repo: "acme/web", ref: "refs/heads/fix-login" },
      { type: "other", repo: "acme/web", number: 1 },
      { type: "other", repo: "acme/web", number: 42 },
    ]);
    expect(github.requests).toHaveLength(1);
  });

  test("a type that the token may not read, or that fails the whole query, spares the rest", async () => {
    const issue = { __typename: "Issue", number: 1, title: "T", repository: { nameWithOwner: "a/b" } };
    const replies = [
      { errors: [{ type: "INSUFFICIENT_SCOPES" }] },
      { data: { nodes: [null, issue] }, errors: [{ type: "FORBIDDEN", path: ["nodes", 0] }] },
    ];
    const server = await serve((response) => json(response, replies.shift()));
    expect(await setUp(server).askAll([node("a"), node("b")])).toEqual([
      { ...unknown("lacks the permission"), noAccess: true },
      { type: "issue", repo: "a/b", number: 1, title: "T" },
    ]);
  });

  test("a renamed repository is followed", async () => {
    github.addRepo("acme/old");
    github.rename("acme/old", "acme/new");
    const { ask, facts, peek } = setUp();
    expect(await ask({ ...web, repo: "acme/old" })).toEqual({ repo: "acme/new", defaultBranch: "main" });
    facts.forget("acme/new");
    expect(peek({ ...web, repo: "acme/old" })).toBeUndefined();
  });

  test("only GitHub's word that the token lacks Contents is noAccess", async () => {
    const access = { site, type: "contentsAccess", repo: "acme/web" };
    expect(await setUp().ask(access)).toEqual({ readable: true });
    for (const fault of [401, 403, 404, 500, 429, "rate_limit", "drop"]) {
      github.fail(fault, { when: ({ path }) => path.includes("/git/") });
      expect(await setUp().ask(access)).toEqual(unknown(""));
    }
    github.contentsAccess = false;
    expect(await setUp().ask(access)).toEqual({ ...unknown("lacks the permission"), noAccess: true });
  });

  test.each([
    [{ token: undefined }, "github.com", false],
    [{}, "github.com", true],
    [{}, "acme.ghe.com", false],
    [{ enterpriseHosts: ["127.0.0.1"] }, "127.0.0.1", true],
    [{ enterpriseHosts: ["127.0.0.1"] }, "github.com", false],
  ])("with %j, %s is served: %s", (options, site, isServed) => {
    expect(setUp(options).peek({ ...web, site })).toEqual(
      isServed ? undefined : { ...unknown(""), noAccess: true },
    );
  });
});

describe("caching", () => {
  test("the default branch is fresh for 10 minutes, then serves for a day while it is refreshed", async () => {
    const { ask, peek } = setUp();
    await Promise.all([ask(web), ask(web), ask(web)]);
    github.repo().defaultBranch = "fix-login";
    clock += 9 * MINUTE;
    expect(await ask(web)).toMatchObject({ defaultBranch: "main" });
    expect(github.requests).toHaveLength(1);

    clock += 2 * MINUTE;
    expect(peek(web)).toMatchObject({ defaultBranch: "main" });
    await expect.poll(() => peek(web)).toMatchObject({ defaultBranch: "fix-login" });

    github.fail(500, { times: Infinity });
    clock += 23 * 60 * MINUTE;
    peek(web);
    await expect.poll(() => events).toHaveLength(3);
    expect(await ask(web)).toMatchObject({ defaultBranch: "fix-login" });
    expect(github.requests).toHaveLength(3);
    clock += 61 * MINUTE;
    expect(peek(web)).toBeUndefined();
  });

  test("a pull request lasts 60 s and a failure 30 s, unless a fresh one is asked for", async () => {
    const { ask, peek } = setUp();
    const byNode = node(github.repo().pull(42).nodeId);
    github.fail(500);
    await ask(pull);
    clock += 29_000;
    expect(peek(pull)).toEqual(unknown("500"));
    clock += 2000;
    const { headCommit } = await ask(pull);
    await ask(byNode);
    const moved = github.repo().moveHead(42);
    clock += 59_000;
    expect(await ask(pull)).toMatchObject({ headCommit });
    expect(await ask(pull, { freshPulls: true })).toMatchObject({ headCommit: moved });
    expect(await ask(byNode, { freshPulls: true })).toMatchObject({ headCommit: moved });
    clock += 61_000;
    expect(peek(pull)).toBeUndefined();
  });

  test.each(["Acme/Web", null])("after forget(%s), no lookup brings the old value back", async (repo) => {
    const { ask, askAll, facts, peek } = setUp();
    const spellings = [
      web,
      { site, type: "repositoryId", id: String(github.repo().id) },
      node(github.repo().nodeId),
    ];
    const inFlight = askAll(spellings);
    facts.forget(repo);
    await inFlight;
    clock += 1000;
    await askAll(spellings);
    github.repo().defaultBranch = "fix-login";
    expect(spellings.map(peek)).toEqual([undefined, undefined, undefined]);
    clock += MINUTE;
    expect(peek(web)).toBeUndefined();
    await ask(web);
    expect(peek(web)).toMatchObject({ defaultBranch: "fix-login" });
  });

  test("an answer once given stands", async () => {
    const { ask, facts } = setUp();
    await ask(web);
    const inquiry = facts.inquire(request);
    const first = inquiry.get(web);
    facts.forget(null);
    await inquiry.lookUp([web]);
    expect(inquiry.get(web)).toBe(first);
  });
});

describe("calls", () => {
  test.each([429, "rate_limit"])(
    "after %s nothing is asked until the time that GitHub names",
    async (fault) => {
      const { ask } = setUp();
      github.fail(fault, { retryAfterSeconds: 300 });
      expect(await ask(web)).toEqual(unknown("rate limit"));
      clock += 290_000;
      expect(await ask(pull)).toEqual(unknown("rate limit"));
      expect(github.requests).toHaveLength(1);
      clock += MINUTE;
      expect(await ask(web)).toMatchObject({ defaultBranch: "main" });
    },
  );

  test("a name that could leave its place in the URL is never sent", async () => {
    const to = "a".repeat(40);
    const repos = ["acme/..", "../user", "acme/web/x", "acme/web?x", "acme/w%2Fb", "acme/web\n", "acme"];
    const needs = [
      ...repos.map((repo) => ({ ...web, repo })),
      ...repos.map((repo) => ({ site, type: "refMove", repo, branch: "b", to })),
      { ...pull, number: 1e30 },
      { site, type: "repositoryId", id: "1/keys" },
      node('") { id }'),
      { site, type: "refMove", repo: "acme/web", branch: "b", to: "../../../hooks" },
    ];
    for (const answer of await setUp().askAll(needs)) expect(answer).toEqual(unknown("valid"));
    expect(github.requests).toEqual([]);
  });

  test("the token stays with the configured API, and out of answers and events", async () => {
    const elsewhere = await serve((response) => json(response, {}));
    const server = await serve((response, { url, headers }) =>
      url.endsWith("/web")
        ? json(response, {}, 301, { location: `${elsewhere.apiUrl}/repos/acme/web` })
        : json(response, { message: headers.authorization }, 500),
    );
    const answers = await setUp(server).askAll([web, pull]);
    expect(answers).toEqual([unknown("another host"), unknown("500")]);
    expect(elsewhere.seen).toEqual([]);
    expect(JSON.stringify([answers, events])).not.toContain(github.token);
  });

  test("an Enterprise Server's GraphQL is beside its REST API", async () => {
    const { apiUrl, seen } = await serve((response) => json(response, {}, 404));
    await setUp({ apiUrl: `${apiUrl}/api/v3/` }).askAll([web, node("a")]);
    expect(new Set(seen)).toEqual(new Set(["/api/graphql", "/api/v3/repos/acme/web"]));
  });

  test.each([
    ["in time", (response) => response.write("{"), { lookupTimeoutMs: 50 }],
    ["too long", (response) => json(response, { default_branch: "x".repeat(5_000_000) }), {}],
    ["expected form", (response) => response.end("<html>"), {}],
    ["status 301", (response) => json(response, {}, 301, { location: "/again" }), {}],
  ])("a bad answer is unknown: %s", async (reason, handle, options) => {
    expect(await setUp({ ...(await serve(handle)), ...options }).ask(web)).toEqual(unknown(reason));
  });

  test("at most 32 run at once, also where the server offers HTTP/2, as GitHub does", async () => {
    const [authority, trusted] = [createAuthority(), getCACertificates()];
    setDefaultCACertificates([authority.pem]);
    onTestFinished(() => setDefaultCACertificates(trusted));
    const held = [];
    let most = 0;
    const server = createSecureServer(
      { ...authority.issue("localhost"), allowHTTP1: true },
      (_, response) => {
        most = Math.max(most, held.push(response));
        if (most >= 32)
          setImmediate(() => held.splice(0).forEach((each) => json(each, { default_branch: "main" })));
      },
    );
    await once(server.listen(0, "localhost"), "listening");
    onTestFinished(() => void server.close());

    const needs = Array.from({ length: 100 }, (_, index) => ({ ...web, repo: `acme/r${index}` }));
    const answers = await setUp({ apiUrl: `https://localhost:${server.address().port}` }).askAll(needs);
    expect(answers.filter((answer) => answer.defaultBranch === "main")).toHaveLength(100);
    expect(most).toBe(32);
  });

  test("one request's lookups are capped, at no cost to the next request", async () => {
    const server = await serve((response) => json(response, { default_branch: "main" }));
    const { ask, askAll } = setUp(server);
    const needs = Array.from({ length: 200 }, (_, index) => ({ ...web, repo: `acme/r${index}` }));
    expect((await askAll(needs)).at(-1)).toEqual(unknown("more GitHub lookups"));
    expect(server.seen).toHaveLength(128);
    expect(await ask(needs.at(-1))).toMatchObject({ defaultBranch: "main" });
  });
});
