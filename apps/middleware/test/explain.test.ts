import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { runCli } from "@oked-openshell/testkit/server";
import { afterAll, describe, expect, test } from "vitest";

const REPO = "https://api.github.com/repos/acme/web";
const cwd = mkdtempSync(join(tmpdir(), "oked-explain-"));
afterAll(() => rmSync(cwd, { recursive: true }));

function file(name: string, text: string): string {
  writeFileSync(join(cwd, name), text);
  return name;
}

const explain = (args: string[], input?: string) => runCli(["explain", ...args], { cwd, input });
const report = async (args: string[], input?: string) =>
  JSON.parse((await explain(["--json", ...args], input)).stdout);
const config = file(
  "rules.yaml",
  "approvers: { default: team }\nrules:\n  - { name: quiet-issues, operation: github.issues.create, tier: warning }\n",
);

describe("one request", () => {
  test("a pasted curl command prints the effect, what decided it and the card, but no token", async () => {
    const { code, stdout } = await explain([
      "curl",
      "-sSLf",
      "-XPUT",
      "-H",
      "Authorization: Bearer hunter2",
      "-o",
      "out",
      `${REPO}/pulls/42/merge`,
    ]);
    expect(code).toBe(0);
    expect(stdout).toMatch(
      /^high_stakes: Needs a person[^]*github\.pulls\.merge[^]*the catalog[^]*\| Merge PR #42/,
    );
    expect(stdout).not.toMatch(/hunter2|authorization/i);
  });

  test("names the rule, needing no key", async () => {
    const args = ["--config", config, "--url", `${REPO}/issues`, "-d", "@-"];
    expect(await report(args, '{"title":\n"Bug"}')).toMatchObject({
      outcome: "passes",
      tier: "warning",
      rule: "quiet-issues",
      effects: [{ operation: "github.issues.create", fields: expect.arrayContaining(["repo", "title"]) }],
    });
  });

  test("applies the patterns of a rule and of bot_commands", async () => {
    const patterns = file(
      "patterns.yaml",
      String.raw`approvers: { default: team }
github: { bot_commands: ["(?i)^ship it$"] }
rules: [{ name: greek, path: /issues$, when: [{ field: title, op: regex, value: '^\p{Greek}+$' }], tier: safe }]`,
    );
    const tierOf = async (path, body) =>
      (await report(["--config", patterns, REPO + path, "-d", JSON.stringify(body)])).tier;
    expect(await tierOf("/issues", { title: "λάθος" })).toBe("safe");
    expect(await tierOf("/issues", { title: "Bug" })).toBe("review");
    expect(await tierOf("/issues/1/comments", { body: "Fine.\nShip it" })).toBe("review");
  });

  test("takes the default branch from its flag", async () => {
    const args = ["-T", file("put.json", '{"content":"aGk=","branch":"trunk"}'), `${REPO}/contents/a.txt`];
    expect((await report(args)).tier).toBe("warning");
    expect((await report(["--default-branch", "trunk", ...args])).tier).toBe("review");
  });

  test("says when a lookup would decide", async () => {
    const body = JSON.stringify({ ref: "refs/heads/x", sha: "a".repeat(40) });
    expect(await report([`${REPO}/git/refs`, "--data-raw", body])).toMatchObject({
      outcome: "depends",
      tier: "warning",
    });
  });

  test.each([
    [["-d", "a=1", "--data-urlencode", "b=x&y"], "http.POST", "· a: 1\n· b: x&y"],
    [["-G", "-d", "a=1"], "http.GET", "· ?a: 1"],
    [["-I"], "http.HEAD", undefined],
    [["-F", `a=<${file("note.txt", "hi")}`], "http.POST", "· a: hi"],
  ])("builds %j as curl does", async (args, operation, subline) => {
    const { card, ...rest } = await report([...args, "example.com/x"]);
    expect([rest.operation, card.Subline]).toEqual([operation, subline]);
  });

  test.each([
    [[], /Give the URL/],
    [["--json", '{"a":1}', REPO], /Give the body with -d/],
    [["-d", "@missing", REPO], /missing: there is no such file/],
    [["/repos/acme/web"], /http or https/],
  ])("%j exits 2", async (args, message) => {
    expect(await explain(args)).toMatchObject({ code: 2, stderr: expect.stringMatching(message) });
  });
});

describe("--cases", () => {
  const line = (expected: object, rest = {}) =>
    JSON.stringify({
      name: "open",
      method: "POST",
      host: "api.github.com",
      path: "/repos/acme/web/issues",
      body: '{"title":"t"}',
      expect: expected,
      ...rest,
    });
  const cases = file(
    "cases.jsonl",
    `\ufeff${line({ tier: " Warning" })}\r\n\r\n${line({ atLeast: "safe", operation: "github.issues.create" })}\r\n`,
  );

  test("exits 0 when every case holds, and 1 on a miss", async () => {
    expect(await explain(["--config", config, "--cases", cases])).toMatchObject({
      code: 0,
      stdout: "2 of 2 cases hold.\n",
    });
    expect(await explain(["--cases", cases])).toMatchObject({
      code: 1,
      stdout:
        "cases.jsonl:1: open: expected warning, got review, decided by the catalog\n1 of 2 cases hold.\n",
    });
  });

  test("names every bad line, and exits 2", async () => {
    const bad = [
      line({ tier: "safe" }),
      "{oops",
      line({ teir: "safe" }),
      line({}),
      line({ tier: "safe" }, { header: {} }),
    ];
    const { code, stderr } = await explain(["--cases", file("bad.jsonl", bad.join("\n"))]);
    expect(code).toBe(2);
    expect(stderr).toMatch(
      /^bad.jsonl:2: .*JSON.*\nbad.jsonl:3: .*mean tier.*\nbad.jsonl:4: expect must.*\nbad.jsonl:5: .*mean headers/,
    );
  });
});
