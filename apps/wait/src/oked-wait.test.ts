// Against a scripted gate. apps/middleware/test/wait.test.ts has the real one.
import { randomBytes } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { startGithub } from "@oked-openshell/testkit/github";
import { type Script, startScripted } from "@oked-openshell/testkit/supervisor";
import { findTool } from "@oked-openshell/testkit/tools";
import { describe, expect, test } from "vitest";

const OKED_WAIT = join(import.meta.dirname, "oked-wait.mjs");
/** No fault in the relay can make this name reach a real host. */
const URL = "https://upstream.invalid/x";
const PENDING = "oked_approval_pending_retry_same_request_every_60s_up_to_10m";
const WAITING = /^oked-wait: waiting for approval\..*\n$/;

/** Denies writes with each of `codes` in turn, and then allows them. */
async function start({ onTestFinished }, codes: string[], script: Script = {}) {
  const evaluate = ({ target }) =>
    target.method === "GET" || target.path.endsWith("upload-pack") || codes.length === 0
      ? { decision: "DECISION_ALLOW" }
      : { decision: "DECISION_DENY", reasonCode: codes.shift() };
  const sandbox = await startScripted({ timeoutMs: 20_000, evaluate, ...script });
  onTestFinished(() => sandbox.close());
  const wait = (args: string[], options?) => sandbox.run(OKED_WAIT, args, options);
  return { ...sandbox, wait, leftovers: () => readdirSync(sandbox.env.TMPDIR) };
}

const withoutProxy = (env: object) =>
  Object.fromEntries(
    Object.keys(env).flatMap((name) => (/proxy|_CA|CERT/i.test(name) ? [[name, undefined]] : [])),
  );

describe.concurrent("curl", () => {
  test.for([
    [".curlrc", 'proxy = "PROXY"\r\n--cacert AUTHORITY \r\n'],
    [".gitconfig", "[http]\nproxy = PROXY\nsslCAInfo = AUTHORITY\n"],
  ])("a proxy and an authority in %s are used", async ([name, text], context) => {
    const { wait, env, home } = await start(context, []);
    writeFileSync(
      join(home, name),
      text.replace("PROXY", env.HTTPS_PROXY).replace("AUTHORITY", env.SSL_CERT_FILE),
    );
    expect((await wait(["curl", "-s", URL], { env: withoutProxy(env) })).stdout).toBe("done");
  });

  test("shows only the last answer, with -f, -o, -w and a large body on stdin", async (context) => {
    const { wait, home, arrivals, evaluations, leftovers } = await start(context, [PENDING, PENDING]);
    const input = randomBytes(2 << 20);
    const ran = await wait(["--", "curl", "-fsS", "-T-", "-o", "out", "-w", "%{http_code} %{url}", URL], {
      input,
    });
    expect(ran).toMatchObject({ code: 0, stdout: `200 ${URL}`, stderr: expect.stringMatching(WAITING) });
    expect(readFileSync(join(home, "out"), "utf8")).toBe("done");
    expect(arrivals.map(({ body }) => body.equals(input))).toEqual([true]);
    expect(evaluations[2].headers).toEqual(evaluations[0].headers);
    expect(leftovers()).toEqual([]);
  });

  test("its own proxy and CA options are used, with the proxy's login", async (context) => {
    const { wait, env } = await start(context, [PENDING], { proxyLogin: "me:p@ss" });
    const args = ["curl", "-q", "-sx", env.HTTPS_PROXY, "--cacert", env.SSL_CERT_FILE, "-XPUT", URL];
    const ran = await wait(args, { env: withoutProxy(env) });
    expect(ran).toMatchObject({ code: 0, stdout: "done" });
  });

  test("waits inside a script too, over plain HTTP, and keeps its .curlrc", async (context) => {
    const { wait, home, arrivals } = await start(context, [PENDING]);
    writeFileSync(join(home, ".curlrc"), 'silent\nuser-agent = "mine"');
    const ran = await wait(["sh", "-c", "curl -d a=1 http://upstream.invalid/x?y; exit 7"]);
    expect(ran).toMatchObject({ code: 7, stdout: "done" });
    expect(arrivals).toMatchObject([{ url: "/x?y", headers: { "user-agent": "mine" } }]);
  });

  test.for([
    ["oked_denied_by_reviewer_do_not_retry", "said no"],
    ["oked_approval_timed_out_ask_your_user", "nobody decided"],
    ["oked_unavailable_request_blocked", "unavailable"],
    ["oked_too_many_open_approvals_retry_later", "too many"],
    ["oked_request_cannot_be_inspected_do_not_retry", "cannot inspect"],
    ["Not a code", "gate is down"],
  ])("%s is explained, and not repeated", async ([code, words], context) => {
    const { wait, evaluations } = await start(context, [code]);
    const ran = await wait(["curl", "-sf", "-XPUT", URL]);
    expect([ran.code, evaluations.length]).toEqual([22, 1]);
    expect(ran.stderr).toMatch(new RegExp(`^oked-wait: .*${words}.*\n$`));
  });

  test.for([
    [403, JSON.stringify({ message: PENDING })],
    [403, JSON.stringify({ error: "middleware_denied", reason_code: PENDING })],
    [200, JSON.stringify({ error: "middleware_denied", reason_code: PENDING, middleware: "approval" })],
    [403, "x".repeat(200_000)],
  ])("an answer from upstream is passed on, whatever it says (%#)", async ([status, text], context) => {
    const { wait, arrivals } = await start(context, [], {
      answer: (response) => response.writeHead(status).end(text),
    });
    expect(await wait(["curl", "-s", "-XPUT", URL])).toMatchObject({ code: 0, stdout: text, stderr: "" });
    expect(arrivals).toHaveLength(1);
  });

  test("a request whose answer is lost is not repeated", async (context) => {
    const { wait, arrivals } = await start(context, [], { answer: (response) => response.destroy() });
    const ran = await wait(["curl", "-s", "-XPUT", URL]);
    expect([ran.code === 0, arrivals.length]).toEqual([false, 1]);
    expect(ran.stderr).toContain("upstream.invalid failed");
  });

  test("an answer streams", async (context) => {
    let finish;
    const answer = (response) => {
      response.write("first");
      finish = () => response.end(" last");
    };
    const running = (await start(context, [], { answer })).wait(["curl", "-sN", URL]);
    await context.expect.poll(() => running.output.stdout).toBe("first");
    finish();
    expect((await running).stdout).toBe("first last");
  });

  test("a refused host fails as it would have, and an unknown authority is not trusted", async (context) => {
    const { wait, run, evaluations } = await start(context, []);
    const args = ["-s", "https://other.invalid/"];
    expect((await wait(["curl", ...args])).code).toBe((await run("curl", args)).code);
    const env = { SSL_CERT_FILE: "", CURL_CA_BUNDLE: "", GIT_SSL_CAINFO: "", NODE_EXTRA_CA_CERTS: "" };
    expect((await wait(["curl", "-s", URL], { env })).stderr).toContain("certificate");
    expect(evaluations).toEqual([]);
  });

  test("the wait is bounded", async (context) => {
    const { wait } = await start(context, Array(99).fill(PENDING));
    const ran = await wait(["--max-wait", "0.2", "--", "curl", "-s", "-XPUT", URL]);
    expect(JSON.parse(ran.stdout).reason_code).toBe(PENDING);
    expect(ran.stderr).toContain("stopped waiting");
  });

  test("a client that hangs up ends the repeats", async (context) => {
    const { wait, home, evaluations } = await start(context, Array(99).fill(PENDING));
    // The second request outlasts two more repeats of the first, had there been any.
    const script = `curl -sXPUT ${URL}/first & until [ -e go ]; do sleep 0.05; done
      kill $!; exec curl -sXPUT ${URL}/second`;
    const running = wait(["sh", "-c", script]);
    const tries = (name) => evaluations.filter(({ target }) => target.path.endsWith(name)).length;
    await context.expect.poll(() => tries("first")).toBeGreaterThan(0);
    writeFileSync(join(home, "go"), "");
    await context.expect.poll(() => tries("second")).toBeGreaterThan(0);
    const before = tries("first");
    await context.expect.poll(() => tries("second")).toBeGreaterThan(2);
    expect(tries("first")).toBe(before);
    running.child.kill();
    await running;
  });
});

describe.concurrent("the command", () => {
  test("keeps its stdin, output and status", async (context) => {
    const { wait } = await start(context, []);
    const ran = await wait(["--", "sh", "-c", "cat; echo oops >&2; exit 3"], { input: "in" });
    expect(ran).toMatchObject({ code: 3, stdout: "in", stderr: "oops\n" });
    expect((await wait(["no-such-program"])).code).toBe(127);
    expect(await wait(["--"])).toMatchObject({ code: 2, stderr: expect.stringContaining("Usage") });
  });

  test("has a private relay, gets signals, and leaves nothing behind", async (context) => {
    const { wait, run, env, leftovers, evaluations } = await start(context, []);
    const running = wait(["sh", "-c", "git config http.proxy; exec sleep 60"]);
    await context.expect.poll(() => running.output.stdout).toContain("\n");
    expect(statSync(join(env.TMPDIR, leftovers()[0])).mode & 0o777).toBe(0o700);
    const stranger = running.output.stdout.trim().replace(/\/\/.*@/, "//");
    for (const url of [URL, URL.replace("https", "http")]) {
      expect((await run("curl", ["-fsS", "-x", stranger, url])).stderr).toContain("407");
    }
    running.child.kill("SIGTERM");
    expect([(await running).signal, leftovers(), evaluations]).toEqual(["SIGTERM", [], []]);
  });

  test("git keeps its URLs, its settings and its credential store", async (context) => {
    const github = await startGithub({ agentToken: "real" });
    context.onTestFinished(() => github.close());
    const script = { upstreams: { "github.com": github.url }, credentials: { GITHUB_TOKEN: "real" } };
    const { wait, home } = await start(context, [PENDING], script);
    const env = { GIT_CONFIG_COUNT: "1", GIT_CONFIG_KEY_0: "credential.helper", GIT_CONFIG_VALUE_0: "store" };
    const work = `git clone https://github.com/acme/web.git && cd web && git commit --allow-empty -m Mine &&
      git pull --no-rebase --no-edit origin fix-login && git push && git remote -v && git log -1 && cat .git/config`;
    const { code, stdout, stderr } = await wait(["sh", "-c", work], { env });
    expect([code, github.writes.length], stderr).toEqual([0, 1]);
    expect(stdout).toContain("Merge branch 'fix-login' of https://github.com/acme/web");
    expect(stdout + stderr).not.toContain("127.0.0.1");
    expect(readFileSync(join(home, ".git-credentials"), "utf8")).toMatch(/^https:.*@github.com\n$/);
  });

  test.skipIf(!findTool("gh"))("gh waits over plain HTTP too", async (context) => {
    const { wait, arrivals } = await start(context, [PENDING]);
    const env = { GH_TOKEN: "token" };
    const ran = await wait(["gh", "api", "-XPUT", "http://upstream.invalid:80/x"], { env });
    expect(ran, ran.stderr).toMatchObject({ code: 0, stdout: "done" });
    expect(arrivals).toMatchObject([{ url: "/x" }]);
  });

  test.skipIf(!findTool("gh"))("gh keeps its settings and its login", async (context) => {
    const { wait, home, arrivals } = await start(context, [PENDING]);
    const folder = join(home, ".config/gh");
    const config = 'version: "1"\r\nhttp_unix_socket:\r\naliases:\r\n  put: api -X PUT\r\n';
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, "config.yml"), config);
    writeFileSync(join(folder, "hosts.yml"), "github.com:\n  user: me\n  oauth_token: mine\n");
    expect(await wait(["gh", "put", "x"])).toMatchObject({ code: 0, stdout: "done" });
    expect(arrivals).toMatchObject([{ method: "PUT", headers: { authorization: "token mine" } }]);
    expect(readFileSync(join(folder, "config.yml"), "utf8")).toBe(config);
  });
});
