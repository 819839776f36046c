import { execFile } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterEach, beforeEach, expect, test } from "vitest";
import { findTool } from "../tools/index.ts";
import { type Github, startGithub } from "./index.ts";

let github: Github;
let home: string;

beforeEach(async () => {
  github = await startGithub();
  home = mkdtempSync(join(tmpdir(), "github-test-"));
});

afterEach(async () => {
  await github.close();
  rmSync(home, { recursive: true });
});

async function call(method, path, body?, token = "agent") {
  const init = { method, body: JSON.stringify(body), headers: { authorization: `Bearer ${token}` } };
  const response = await fetch(github.url + path, { ...init, redirect: "manual" });
  return {
    status: response.status,
    headers: response.headers,
    json: JSON.parse((await response.text()) || "null"),
  };
}
const web = async (method, path, body?) => (await call(method, `/repos/acme/web${path}`, body)).json;

async function run(program, args, env = {}) {
  const options = { cwd: home, env: { PATH: process.env.PATH, HOME: home, ...env } };
  return (await promisify(execFile)(program, args, options)).stdout.trim();
}

test("git clones and pushes, and the API shows git's own ids", async () => {
  const git = (...args) =>
    run("git", ["-C", "web", "-c", "user.name=A", "-c", "user.email=a@example.com", ...args]);
  await run("git", ["clone", `${github.url}/acme/web.git`]);
  writeFileSync(join(home, "web/big.bin"), randomBytes(2 << 20));
  await git("add", ".");
  await git("commit", "-m", "Add a big file");
  await git("push", "origin", "HEAD:big");

  const [commit, tree, main] = (await git("rev-parse", "HEAD", "HEAD^{tree}", "HEAD^")).split("\n");
  expect(await web("GET", `/git/commits/${commit}`)).toMatchObject({
    tree: { sha: tree },
    parents: [{ sha: main }],
  });
  expect((await web("GET", "/git/trees/big")).tree[0]).toMatchObject({ path: ".github", mode: "040000" });
  expect(await web("GET", "/compare/fix-login...big")).toMatchObject({
    status: "diverged",
    merge_base_commit: { sha: main },
  });
  expect(github.writes.map(({ path }) => path)).toEqual(["/acme/web.git/git-receive-pack"]);
});

test("a commit is staged through git data, and a fork's commit is reachable by id", async () => {
  const main = github.repo().tip("main");
  const entry = { path: "docs/a.md", mode: "100644", content: "hello\n" };
  const tree = await web("POST", "/git/trees", { base_tree: main, tree: [entry] });
  const { sha } = await web("POST", "/git/commits", { message: "Add", tree: tree.sha, parents: [main] });
  expect((await web("PATCH", "/git/refs/heads%2Ffix-login", { sha })).message).toMatch("not a fast forward");
  await web("PATCH", "/git/refs/heads%2Fmain", { sha });
  expect(atob((await web("GET", "/contents/docs%2Fa.md")).content)).toBe("hello\n");

  const theirs = github.fork("acme/web", "eve/web").commit({ branch: "x", files: { "README.md": null } });
  expect((await web("POST", "/git/refs", { ref: "refs/heads/y", sha: theirs })).object.sha).toBe(theirs);
});

test("a merge that is pinned to an old head is refused", async () => {
  const { head } = await web("GET", "/pulls/42");
  const moved = github.repo().moveHead(42);
  expect((await web("PUT", "/pulls/42/merge", { sha: head.sha })).status).toBe("409");
  expect((await web("PUT", "/pulls/42/merge", { sha: moved })).sha).toBe(github.repo().tip("main"));
});

test("a renamed repository redirects", async () => {
  github.rename("acme/web", "acme/site");
  expect((await call("GET", "/repos/acme/web")).status).toBe(301);
  const { status, headers } = await call("POST", "/repos/acme/web/issues", { title: "x" });
  expect([status, headers.get("location")]).toEqual([307, `${github.url}/repositories/1001/issues`]);
  expect((await call("GET", "/repositories/1001")).json.full_name).toBe("acme/site");
});

test("the read token cannot write, and can lose Contents", async () => {
  const status = async (method, path) =>
    (await call(method, `/repos/acme/web${path}`, undefined, github.token)).status;
  expect([await status("PUT", "/pulls/42/merge"), await status("GET", "/commits/main")]).toEqual([403, 200]);
  github.contentsAccess = false;
  expect([await status("GET", "/pulls/42"), await status("GET", "/commits/main")]).toEqual([200, 403]);
});

test("faults come in order and then pass", async () => {
  github.fail(429, { retryAfterSeconds: 7 });
  github.fail("rate_limit");
  github.fail("drop");
  expect((await call("GET", "/user")).headers.get("retry-after")).toBe("7");
  expect((await call("GET", "/user")).headers.get("x-ratelimit-remaining")).toBe("0");
  await expect(call("GET", "/user")).rejects.toThrow("fetch failed");
  expect((await call("GET", "/user")).status).toBe(200);
});

test("node ids resolve, and an unknown one is null", async () => {
  const repo = github.repo();
  const comment = repo.comment(repo.issue(1), "Hello");
  const query = `query($ids: [ID!]!) { nodes(ids: $ids) {
    ... on PullRequest { headRefOid } ... on Ref { prefix name } ... on IssueComment { issue { number } } } }`;
  const ids = [repo.pull(42).nodeId, repo.refNodeId("refs/heads/main"), comment.nodeId, "PR_none"];
  const { json } = await call("POST", "/graphql", { query, variables: { ids } });
  expect(json.data.nodes).toEqual([
    { headRefOid: repo.tip("fix-login") },
    { prefix: "refs/heads/", name: "main" },
    { issue: { number: 1 } },
    null,
  ]);
  expect(json.errors).toMatchObject([{ type: "NOT_FOUND", path: ["nodes", 3] }]);
});

test.skipIf(!findTool("gh"))("the real gh does an agent's everyday work", async () => {
  const socket = join(home, "gh.sock");
  const relay = createServer((client) => {
    client
      .on("error", () => {})
      .pipe(connect(github.port, "127.0.0.1").on("error", () => {}))
      .pipe(client);
  });
  await once(relay.listen(socket), "listening");
  writeFileSync(join(home, "config.yml"), `version: "1"\nhttp_unix_socket: ${socket}\n`);
  writeFileSync(join(home, "app.txt"), "asset\n");
  const env = {
    GH_CONFIG_DIR: home,
    GH_TOKEN: "agent",
    GH_NO_UPDATE_NOTIFIER: "1",
    GH_TELEMETRY: "0",
    DO_NOT_TRACK: "1",
  };
  const gh = (line) => run("gh", [...line.split(" "), "-R", "acme/web"], env);
  const repo = github.repo();
  repo.commit({ branch: "docs", files: { "docs.md": "Docs\n" } });

  expect(await gh("pr create --title Docs --body Text --head docs")).toBe(
    "https://github.com/acme/web/pull/43",
  );
  await gh("pr close 43 --comment Later");
  await gh("pr comment 42 --body Nice");
  await gh("pr review 42 --approve");
  await expect(gh(`pr merge 42 --squash --match-head-commit ${repo.tip("main")}`)).rejects.toThrow(
    "was modified",
  );
  await gh("pr merge 42 --squash -d");
  await gh("issue create --title Bug --body Text");
  await gh("issue close 44 --comment Done");
  await gh("release create v1.0.0 app.txt --notes Notes");
  await gh("secret set API_KEY --body value");
  relay.close();

  expect(repo.pull(43)).toMatchObject({ state: "closed", comments: [{ body: "Later" }] });
  expect(repo.pull(42)).toMatchObject({ mergeCommit: repo.tip("main"), reviews: [{ event: "APPROVE" }] });
  expect(repo.tip("fix-login")).toBeUndefined();
  expect(repo.issue(44)).toMatchObject({ title: "Bug", state: "closed" });
  expect(repo.releases).toMatchObject([{ fields: { draft: false }, assets: [{ name: "app.txt", size: 6 }] }]);
  expect([...repo.secrets.keys()]).toEqual(["API_KEY"]);
});
