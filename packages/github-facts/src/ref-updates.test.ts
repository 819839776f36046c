import { execFile } from "node:child_process";
import { randomBytes } from "node:crypto";
import { subscribe, unsubscribe } from "node:diagnostics_channel";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { canonicalize } from "@oked-openshell/request";
import { type Github, startGithub } from "@oked-openshell/testkit/github";
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, onTestFinished, test } from "vitest";
import { sizeBytes, TYPE_CODES, writePack } from "../scripts/write-pack.ts";
import { createGithubFacts } from "./index.ts";

const site = "github.com";
const CI = ".github/workflows/ci.yml";
const LONG_TEXT = Array.from({ length: 40 }, (_, line) => `Line ${line * 7919} of a long text.\n`).join("");
const unknown = (text) => ({ unknown: expect.stringContaining(text) });
const clean = (history) => ({ history, changesDotGithub: false });

let github: Github;
let repo;
let dir: string;
let repos = 0;
/** Stands before the stand-in. It keeps the last push, and holds lookups so that their rounds can be counted. */
const relay = { url: "", push: Buffer.of(), held: [], rewrite: (_path, body) => body };
const server = createServer((request, response) => void pass(request, response));

async function pass(request, response) {
  const { method, url, headers } = request;
  const body = method === "POST" ? await buffer(request) : undefined;
  if (url.endsWith("/git-receive-pack") && body.length > 4) {
    relay.push = body;
    return void response.writeHead(403).end();
  }
  const passed = Object.entries(headers).filter(([name]) =>
    /^(authorization|content-type|git-protocol)$/.test(name),
  );
  const answer = await fetch(github.url + url, { method, body, headers: passed });
  const bytes = relay.rewrite(url, Buffer.from(await answer.arrayBuffer()));
  const send = () =>
    response.writeHead(answer.status, { "content-type": answer.headers.get("content-type") }).end(bytes);
  if (url.startsWith("/repos/")) relay.held.push(send);
  else send();
}

beforeAll(async () => {
  github = await startGithub();
  await once(server.listen(0, "127.0.0.1"), "listening");
  relay.url = `http://127.0.0.1:${server.address().port}`;
});
afterAll(async () => {
  server.close().closeAllConnections();
  await github.close();
});
beforeEach(() => {
  repo = github.addRepo(`acme/web-${++repos}`);
  // Enough entries that git sends the root tree as a delta.
  repo.commit({ branch: "main", files: { "a-b": "1", "a/b": "2", "é.txt": "3", "package.json": "{}" } });
  dir = mkdtempSync(join(tmpdir(), "ref-updates-"));
});
afterEach(() => {
  rmSync(dir, { recursive: true });
  github.heal();
  github.contentsAccess = true;
  relay.rewrite = (_path, body) => body;
});

async function git(...args) {
  const env = { PATH: process.env.PATH, HOME: dir, TZ: "Asia/Kolkata" };
  const identity = ["-c", "user.name=A", "-c", "user.email=a@example.com"];
  return (await promisify(execFile)("git", [...identity, ...args], { cwd: dir, env })).stdout.trim();
}

const clone = (...flags) => git("clone", ...flags, `${relay.url}/${repo.name}.git`, ".");
const publish = (...refs) => git("push", `${github.url}/${repo.name}.git`, ...refs);

async function commit(files, message = "Change files") {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), content);
  }
  await git("add", "-A");
  await git("commit", "--allow-empty", "-m", message);
}

function coldFacts() {
  const state = { open: 0 };
  const onCall = ({ request }) => String(request.origin).startsWith(relay.url) && state.open++;
  subscribe("undici:request:create", onCall);
  const facts = createGithubFacts({
    apiUrl: relay.url,
    token: github.token,
    lookupTimeoutMs: 50_000,
    protectedBranches: ["main", "production", "release/*"],
    onLookup: () => state.open--,
  });
  onTestFinished(() => (unsubscribe("undici:request:create", onCall), facts.close()));

  /** Lets GitHub answer only when every call that can be made has been made. */
  return async (body, needsOf) => {
    const head = { method: "POST", scheme: "https", host: site, port: 443, query: "" };
    const headers = [{ name: "content-type", value: "application/x-git-receive-pack-request" }];
    const request = canonicalize({ ...head, path: `/${repo.name}.git/git-receive-pack`, headers, body });
    const inquiry = facts.inquire(request);
    const needs = needsOf(request.content).map((need) => ({ site, repo: repo.name, ...need }));
    let isDone = false;
    let rounds = 0;
    void inquiry
      .lookUp([{ site, type: "repository", repo: repo.name }, ...needs])
      .then(() => (isDone = true));
    for (let quiet = 0; !isDone || state.open > 0; await sleep(1)) {
      quiet = state.open > 0 && relay.held.length === state.open ? quiet + 1 : 0;
      if (quiet < 8) continue;
      if (!isDone) rounds++;
      for (const send of relay.held.splice(0)) send();
    }
    const answers = needs.map((need) => inquiry.get(need));
    return { answers, answer: answers[0], rounds };
  };
}

async function capture(...args) {
  await expect(git("push", "origin", ...args)).rejects.toThrow("403");
  return relay.push;
}
const inspect = (body, facts = coldFacts(), change = {}) =>
  facts(body, ({ commands }) => commands.map((command) => ({ type: "push", ...command, ...change })));
const push = async (...args) => inspect(await capture(...args));
const move = async (branch, to, how = {}) =>
  (await coldFacts()(Buffer.of(), () => [{ type: "refMove", branch, to, ...how }])).answer;

async function startFeature() {
  await clone();
  await commit({ "one.txt": "1" }, "One");
  await publish("HEAD:refs/heads/feature");
}

test("a branch off another takes four rounds on a cold cache, after main has changed its workflows", async () => {
  await startFeature();
  repo.commit({ branch: "main", files: { [CI]: "new" } });
  await commit({ "two.txt": "2" });
  const { answer, rounds } = await push("HEAD:stacked");
  expect(answer).toMatchObject(clean("create"));
  expect(rounds).toBeLessThanOrEqual(4);
});

test("a workflow edit is named as such when no release branches can be listed", async () => {
  await clone();
  await commit({ [CI]: "mine" });
  github.fail(404, { when: ({ path }) => path.includes("matching-refs") });
  expect((await push("HEAD:feature")).answer.changesDotGithub).toBe(true);
});

test("commits past those that are listed are counted", async () => {
  await clone();
  const next = "commit refs/heads/long\ncommitter A <a@example.com> 0 +0000\ndata 1\nx\n";
  const importing = promisify(execFile)("git", ["fast-import"], { cwd: dir });
  importing.child.stdin.end(`${next}from ${repo.tip("main")}\n${next.repeat(119)}`);
  await importing;
  const { answer } = await push("long");
  expect([answer.subjects.length, answer.commitCount]).toEqual([100, 120]);
});

describe("an ordinary push is settled in at most three rounds on a cold cache", () => {
  async function expectQuick(pushing, expected) {
    const { answer, rounds } = await pushing;
    expect(answer).toMatchObject(expected);
    expect(rounds).toBeLessThanOrEqual(3);
  }

  test("a new branch, also after main has changed its workflows", async () => {
    repo.setBranch("other");
    await clone();
    await commit({ "one.txt": "1" }, "One\n\nMore.");
    await commit({ "a/b": "two" }, "Two");
    await expectQuick(push("HEAD:feature"), { ...clean("create"), subjects: ["Two", "One"] });
    repo.commit({ branch: "main", files: { [CI]: "new" } });
    await expectQuick(push("HEAD:feature"), { ...clean("create"), subjects: ["Two", "One"] });
  });

  test("a new branch whose pack repeats history, since git has not seen main's tip", async () => {
    await clone();
    await commit({ "one.txt": "1" }, "One");
    repo.commit({ branch: "main", files: { [CI]: "new" } });
    await expectQuick(push("HEAD:feature"), {
      ...clean("create"),
      subjects: ["One", "Change files", "Start the project"],
    });
  });

  test("a fast-forward, and a second one that finds its base remembered", async () => {
    await startFeature();
    const facts = coldFacts();
    await commit({ "two.txt": "2" });
    await expectQuick(inspect(await capture("HEAD:feature"), facts), clean("fast-forward"));
    await publish("HEAD:feature");
    await commit({ "three.txt": "3" });
    expect(await inspect(await capture("HEAD:feature"), facts)).toMatchObject({
      answer: clean("fast-forward"),
      rounds: 1,
    });
  });

  test("an amend, a merge from main and a rebase onto main", async () => {
    await startFeature();
    await git("commit", "--amend", "-m", "Amended");
    await expectQuick(push("+HEAD:feature"), { ...clean("rewrite"), subjects: ["Amended"] });
    await publish("+HEAD:feature");
    repo.commit({ branch: "main", files: { [CI]: "new" } });
    await git("pull", "--no-rebase", "--no-edit");
    await expectQuick(push("HEAD:feature"), clean("fast-forward"));
    await git("rebase", "origin/main");
    await expectQuick(push("+HEAD:feature"), clean("rewrite"));
  });

  test("an empty pack, forwards and backwards", async () => {
    repo.setBranch("behind");
    repo.commit({ branch: "main", files: { "one.txt": "1" } });
    repo.commit({ branch: "ahead", files: { "two.txt": "2" } });
    await clone();
    await expectQuick(push("HEAD:behind"), { ...clean("fast-forward"), subjects: [] });
    await expectQuick(push("+HEAD:ahead"), clean("rewrite"));
  });

  test("a shallow clone", async () => {
    await clone("--depth=1");
    await commit({ "one.txt": "1" });
    await expectQuick(push("HEAD:feature"), clean("create"));
    repo.commit({ branch: "main", files: { [CI]: "new" } });
    await expectQuick(push("HEAD:feature"), clean("create"));
  });

  test("commits that are deltas, in a pack of which only the start is seen", async () => {
    await startFeature();
    for (const count of [1, 2, 3])
      await commit({ "big.bin": randomBytes(400_000) }, `Big ${count}\n\n${LONG_TEXT}`);
    const start = (await capture("HEAD:feature")).subarray(0, 10_000);
    await expectQuick(inspect({ start }), {
      ...clean("fast-forward"),
      subjects: ["Big 3", "Big 2", "Big 1"],
    });
  });
});

describe("a push", () => {
  test("of several refs has an answer for each", async () => {
    await startFeature();
    await commit({ "two.txt": "2" });
    await git("tag", "-a", "v1", "-m", "Version 1");
    await commit({ [CI]: "evil" });
    const { answers } = await push("HEAD~1:feature", "HEAD:refs/heads/workflow", "v1");
    expect(answers).toMatchObject([
      clean("fast-forward"),
      { history: "create", changesDotGithub: true },
      { history: "create", changesDotGithub: unknown("Only branches") },
    ]);
  });

  test.each([
    ["edits a workflow", () => commit({ [CI]: "evil" })],
    ["deletes .github", () => git("rm", "-r", ".github").then(() => commit({}))],
    ["adds .GitHub", () => commit({ ".GitHub/workflows/x.yml": "evil" })],
  ])("that %s changes .github", async (_, change) => {
    await startFeature();
    await change();
    await commit({ "two.txt": "2" });
    expect((await push("HEAD:feature")).answer).toMatchObject({
      history: "fast-forward",
      changesDotGithub: true,
    });
  });

  test("may keep the .github that its branch has, but not that of the tip it claims to replace", async () => {
    repo.setBranch("feature");
    repo.commit({ branch: "approved", files: { [CI]: "approved" } });
    await clone("--branch=approved");
    await commit({ "one.txt": "1" });
    const body = await capture("HEAD:approved");
    expect((await inspect(body)).answer).toMatchObject(clean("fast-forward"));
    expect((await inspect(body, coldFacts(), { ref: "refs/heads/feature" })).answer.changesDotGithub).toBe(
      true,
    );
  });

  test("cannot bring back old workflows by a second parent, or by sending main's commits again", async () => {
    const old = repo.tip("main");
    repo.commit({ branch: "main", files: { [CI]: "mended" } });
    await clone();
    const reverted = await git("commit-tree", `${old}^{tree}`, "-p", old, "-p", "HEAD", "-m", "Revert");
    expect((await push(`${reverted}:refs/heads/feature`)).answer.changesDotGithub).toBe(true);

    const linear = await git("commit-tree", `${old}^{tree}`, "-p", "HEAD", "-m", "Revert");
    repo.setBranch("old", old);
    repo.commit({ branch: "main", files: { "unseen.txt": "1" } });
    const { answer } = await push(`${linear}:refs/heads/feature`);
    expect(answer).toMatchObject({ changesDotGithub: true, subjects: ["Revert"] });
  });

  test("whose commit is a delta against one on GitHub is read", async () => {
    await clone();
    await commit({}, `One\n\n${LONG_TEXT}`);
    await publish("HEAD:refs/heads/feature");
    const base = `${await git("cat-file", "commit", "HEAD")}\n`;
    const from = await git("rev-parse", "HEAD");
    await commit({}, "Two");
    const [to, text] = [await git("rev-parse", "HEAD"), `${await git("cat-file", "commit", "HEAD")}\n`];
    const inserts = [...Buffer.from(text)].flatMap((byte) => [1, byte]);
    const data = Buffer.from([...sizeBytes(base.length), ...sizeBytes(text.length), ...inserts]);
    const command = `${from} ${to} refs/heads/feature\0report-status`;
    const line = (command.length + 4).toString(16).padStart(4, "0") + command;
    const body = Buffer.concat([
      Buffer.from(`${line}0000`),
      writePack([{ code: TYPE_CODES.refDelta, base: from, data }]),
    ]);
    expect((await inspect(body)).answer).toEqual({ ...clean("fast-forward"), subjects: ["Two"] });
  });

  test("that cannot be shown says why", async () => {
    await startFeature();
    await commit({ "two.txt": "2" });
    const body = await capture("HEAD:feature");
    const cut = body.subarray(0, body.indexOf("PACK") + 40);
    expect((await inspect(cut)).answer).toMatchObject({
      history: unknown("malformed"),
      changesDotGithub: unknown("malformed"),
    });

    relay.rewrite = (path, listing) =>
      path.includes("/trees/") ? String(listing).replace("package.json", "other.json") : listing;
    expect((await inspect(body)).answer).toMatchObject({
      history: "fast-forward",
      changesDotGithub: unknown("does not match"),
    });
    github.contentsAccess = false;
    expect((await inspect(body)).answer.changesDotGithub).toMatchObject(unknown("lacks the permission"));
  });
});

describe("a branch moved through the API", () => {
  const [same, changed] = [{ changesDotGithub: false }, { changesDotGithub: true }];

  test("may take the .github of its fork point or of a protected branch, and no other", async () => {
    const forked = repo.commit({ files: { "one.txt": "1" } });
    repo.commit({ branch: "main", files: { [CI]: "new" } });
    for (const branch of ["production", "release/1.0", "released"])
      repo.commit({ branch, files: { [CI]: branch } });
    expect(await move("feature", forked.toUpperCase())).toEqual(same);
    expect(await move("feature", repo.tip("production"))).toEqual(same);
    expect(await move("feature", repo.tip("release/1.0"))).toEqual(same);
    expect(await move("feature", repo.tip("released"))).toEqual(changed);
  });

  test("to a fork's commit, or to a folder made root, changes .github", async () => {
    const theirs = github
      .fork(repo.name, `evil/web-${repos}`)
      .commit({ branch: "main", files: { [CI]: "evil" } });
    expect(await move("feature", theirs)).toEqual(changed);

    const staged = repo.commit({ branch: "feature", files: { [`stage/${CI}`]: "evil" } });
    const root = repo.git.writeCommit(repo.git.entry(staged, "stage").sha, [staged], "Make root\n");
    expect(await move("other", staged)).toEqual(same);
    expect(await move("feature", root)).toEqual(changed);
  });

  test("passes with no .github on either side, but never with a link in its place", async () => {
    await clone();
    await git("rm", "-r", ".github");
    await commit({});
    await publish("HEAD:main");
    expect(await move("feature", repo.commit({ files: { "one.txt": "1" } }))).toEqual(same);
    symlinkSync("a", join(dir, ".github"));
    await commit({});
    await publish("HEAD:main");
    expect(await move("feature", repo.commit({ files: { "a/workflows/x.yml": "evil" } }))).toEqual(
      unknown("symbolic link"),
    );
  });

  test("by name needs the name to be plainly a branch's", async () => {
    const evil = repo.commit({ branch: "evil", files: { [CI]: "evil" } });
    const shadowed = ["tagged", "pull/1/head", evil.slice(0, 8)];
    for (const branch of ["topic/a#1", ...shadowed]) repo.setBranch(branch);
    repo.createRef("refs/tags/tagged", evil);
    repo.createRef("refs/pull/1/head", evil);
    expect(await move("feature", "topic/a#1")).toEqual(same);
    expect(await move("feature", "refs/heads/evil")).toEqual(changed);
    for (const name of [...shadowed, "missing"])
      expect(await move("feature", name)).toEqual(unknown("plainly a branch"));
  });

  test("is noAccess only when the new tip may not be read", async () => {
    const to = repo.commit({ files: { [CI]: "evil" } });
    const tag = repo.git.write(
      "tag",
      `object ${repo.tip("main")}\ntype commit\ntag v1\ntagger A <a@b> 1 +0000\n\nv1\n`,
    );
    expect(await move("feature", "f".repeat(40))).toEqual(unknown("nor found on GitHub"));
    expect(await move("feature", tag)).toEqual(unknown("commit"));

    github.fail(403, { times: Infinity, when: ({ path }) => path.includes("/git/ref/") });
    relay.rewrite = (_path, body) =>
      String(body).replace("Server Error", "Resource not accessible by integration");
    expect(await move("feature", to)).toEqual(unknown("lacks the permission"));
    github.heal();
    relay.rewrite = (_path, body) => String(body).replace('"truncated":false', '"truncated":true');
    expect(await move("feature", to)).toEqual(unknown("too large"));
    github.contentsAccess = false;
    expect(await move("feature", to)).toEqual({ ...unknown("lacks the permission"), noAccess: true });
  });
});

describe("a merge through the API", () => {
  const merges = true;

  test("cannot carry an edit into .github along a rename", async () => {
    const bare = repo.commit({ branch: "main", files: { ".github": null } });
    const main = repo.commit({ branch: "main", files: { [CI]: LONG_TEXT } });
    const base = repo.commit({ from: bare, files: { "ci.yml": LONG_TEXT } });
    repo.setBranch("feature", repo.git.writeCommit(repo.git.peel(main, "tree"), [base], "Move it\n"));
    const source = repo.commit({ from: base, files: { "ci.yml": `${LONG_TEXT}evil\n` } });

    const merged = repo.git.run(["merge-tree", "--write-tree", "feature", source]);
    expect(repo.git.run(["show", `${merged}:${CI}`])).toContain("evil");
    expect(await move("other", source)).toEqual({ changesDotGithub: false });
    expect(await move("feature", source, { merges })).toEqual(unknown("combines different versions"));
  });

  test("passes from a sibling, and from a protected branch whose workflows have moved on", async () => {
    repo.commit({ branch: "feature", files: { "one.txt": "1" } });
    repo.commit({ branch: "sibling", files: { "two.txt": "2" } });
    repo.commit({ branch: "release/1", files: { [CI]: "release" } });
    const earlier = repo.commit({ branch: "main", files: { [CI]: "new" } });
    repo.commit({ branch: "main", files: { [CI]: "newer" } });
    for (const source of ["sibling", "main", earlier, "release/1"]) {
      expect(await move("feature", source, { merges })).toEqual({ changesDotGithub: false });
    }
  });
});
