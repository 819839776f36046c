import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { SEVERITIES } from "@oked-openshell/policy-check";
import { startGithub } from "@oked-openshell/testkit/github";
import { startOked } from "@oked-openshell/testkit/oked";
import { runCli } from "@oked-openshell/testkit/server";
import { afterAll, afterEach, beforeEach, describe, expect, test } from "vitest";

const root = join(import.meta.dirname, "../../..");
const example = join(root, "examples/github-demo");
const FILES = ["oked-openshell.yaml", "gateway.toml", "policy.yaml", "provider-profile.yaml"];
const EVERYTHING = ["--config", FILES[0], "--gateway", FILES[1], "--policy", FILES[2]];
const POLICY = readFileSync(join(example, "policy.yaml"), "utf8");

const [oked, github] = await Promise.all([startOked(), startGithub({ agentToken: "agent" })]);
afterAll(() => Promise.all([oked.close(), github.close()]));

/** Every config here names the stand-ins, so that doctor can never call a real service. */
const configWith = (rest, githubKeys = "") => `oked: { api_url: "${oked.url}" }
github: { api_url: "${github.url}", ${githubKeys} }
approvers: { default: team }
${rest}`;

let cwd: string;
beforeEach(() => void (cwd = mkdtempSync(join(tmpdir(), "oked-doctor-"))));
afterEach(() => rmSync(cwd, { recursive: true }));

const write = (name, text, mode = 0o644) => writeFileSync(join(cwd, name), text, { mode });
const read = (name, folder = cwd) => readFileSync(join(folder, name), "utf8");

async function doctor(args, env?) {
  const { code, stdout, stderr } = await runCli(["doctor", "--json", ...args], { cwd, env });
  expect(stderr).toBe("");
  const report = JSON.parse(stdout);
  return { code, stdout, ...report, codes: report.findings.map((finding) => finding.code) };
}

describe("init", () => {
  test("writes the example, in which doctor finds nothing", async () => {
    expect((await runCli(["init"], { cwd })).code).toBe(0);
    for (const name of FILES) expect(read(name)).toBe(read(name, example));
    const standIns = `oked: { api_url: "${oked.url}" }\ngithub:\n  api_url: ${github.url}`;
    write(FILES[0], read(FILES[0]).replace(/^github:/m, standIns));
    expect(await doctor(EVERYTHING)).toMatchObject({
      code: 0,
      ok: true,
      findings: [],
      checked: expect.arrayContaining(FILES),
    });
  });

  test("keeps what exists, and matches a config that does", async () => {
    const config = configWith(
      "name: gate\nlisten: 127.0.0.1:7000\nself_hosted: {}",
      "enterprise_hosts: [git.acme.test]",
    );
    write(FILES[0], config);
    expect((await runCli(["init"], { cwd })).stdout).toContain("Kept oked-openshell.yaml");
    expect(read(FILES[0])).toBe(config);
    expect(read("policy.yaml")).toContain("host: git.acme.test");
    expect((await doctor(EVERYTHING)).findings).toEqual([]);
  });
});

describe("doctor", () => {
  test("an error is printed with its place and fix, and exits 1", async () => {
    write("policy.yaml", POLICY.replace("fail_closed", "fail_open").replace("  approval:", '  "a\\e[2Jb":'));
    const line = POLICY.split("\n").findIndex((each) => each.includes("on_error")) + 1;
    const { code, stdout } = await runCli(["doctor", "--policy", "policy.yaml"], { cwd });
    expect(code).toBe(1);
    expect(stdout).toContain(`policy.yaml:${line}: error fail_open (a\\u{1b}[2Jb)\n`);
    expect(stdout).toContain('  Fix: Set "on_error: fail_closed".');
    expect(stdout).toContain("Checked policy.yaml: 1 error, 3 warnings.");
  });

  test("warnings alone exit 0", async () => {
    const rule = "rules:\n  - { name: old, operation: github.pulls.merg, tier: review }";
    write(FILES[0], configWith(`self_hosted: {}\napproval:\n  pending_window_minutes: 5\n${rule}`));
    expect(await doctor([])).toMatchObject({
      code: 0,
      findings: [
        { code: "pending_window_differs", line: 6 },
        { code: "rule_never_matches", line: 8, rule: "old" },
      ],
    });
  });

  test("a faulty config is a finding, and the policy is still checked", async () => {
    write("bad.yaml", configWith("lisen: 1"));
    write("policy.yaml", POLICY.replace("fail_closed", "fail_open"));
    const { findings } = await doctor(["--config", "bad.yaml", "--policy", "policy.yaml"]);
    expect(findings.slice(0, 2)).toMatchObject([{ code: "config_invalid", line: 4 }, { code: "fail_open" }]);
  });

  test("a PEM file that start-up would refuse is a finding", async () => {
    write("junk.pem", "not a key");
    const files =
      "tls: { cert_file: junk.pem, key_file: junk.pem }\ngateway_auth: { public_key_file: junk.pem }";
    write(FILES[0], configWith(`self_hosted: {}\n${files}`));
    expect((await doctor([])).findings).toMatchObject(
      [5, 6].map((line) => ({ code: "config_invalid", line })),
    );
  });

  test("a secret that start-up would refuse is a finding", async () => {
    write(FILES[0], configWith("self_hosted: {}\napproval: { database_url_env: DB }"));
    write("secrets", "DB=postgres://me:1#2@db/gate\nOKED_TELEGRAM_BOT_TOKEN: 1:a\n");
    expect((await doctor([], { OKED_OPENSHELL_ENV: "secrets" })).findings).toMatchObject([
      { code: "config_invalid", line: 4, fix: expect.stringContaining("secrets:2: write one NAME=value") },
      { code: "config_invalid", line: 5, fix: expect.stringContaining("secrets:1: put a value") },
    ]);
  });

  test.each([
    [[], "nothing to check"],
    [["--policy", "none.yaml"], "no such file"],
    [["--sandbox=--help"], "not a sandbox's name"],
    [["policy.yaml"], "too many arguments"],
  ])("bad usage %j exits 2", async (args, message) => {
    expect(await runCli(["doctor", ...args], { cwd })).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(message),
    });
  });

  test("--sandbox checks the effective policy, with its providers' rules", async () => {
    const provider = `  _provider_github:
    endpoints: [{ host: "*.ghe.com", port: 443, protocol: rest, enforcement: enforce, access: read-write }]
    binaries: [/usr/bin/git]\nnetwork_middlewares:`;
    write("effective.yaml", POLICY.replace("network_middlewares:", provider));
    mkdirSync(join(cwd, "bin"));
    const script = `[ "$*" = "sandbox get demo --policy-only" ] && exec cat effective.yaml; echo "no sandbox $3" >&2; exit 1`;
    write("bin/openshell", `#!/bin/sh\n${script}\n`, 0o755);
    const env = { PATH: `${join(cwd, "bin")}:${process.env.PATH}` };

    const { findings } = await doctor(["--sandbox", "demo"], env);
    expect(findings[0]).toMatchObject({
      code: "github_not_gated",
      file: "sandbox:demo",
      rule: "_provider_github",
    });
    const missing = await runCli(["doctor", "--sandbox", "other"], { cwd, env });
    expect(missing).toMatchObject({ code: 2, stderr: expect.stringContaining("no sandbox other") });
  });

  test("it tries the keys and the token, writes nothing and prints no secret", async () => {
    write(FILES[0], configWith("", 'repositories: [acme/web, "other/*"]'));
    const tryWith = (OKED_API_KEY, OKED_GITHUB_READ_TOKEN) =>
      doctor([], { OKED_API_KEY, OKED_GITHUB_READ_TOKEN });

    const good = await tryWith(oked.apiKey, github.token);
    expect(good).toMatchObject({
      code: 0,
      codes: [],
      notes: ["accepts", "accepts", "No policy was checked"].map((text) => expect.stringContaining(text)),
    });
    const bad = await tryWith("wrong-key", "wrong-token");
    expect(bad.codes).toEqual(["approval_key_rejected", "github_token_rejected"]);
    expect(bad.stdout).not.toContain("wrong-");
    github.contentsAccess = false;
    expect((await tryWith(undefined, github.token)).codes).toEqual([
      "approval_key_missing",
      "github_token_limited",
    ]);
    github.fail(503);
    oked.fail("pending", { status: 502 });
    expect((await tryWith(oked.apiKey, github.token)).codes).toEqual([
      "approval_service_unreachable",
      "github_unreachable",
    ]);
    expect([oked.approvals, github.writes]).toEqual([[], []]);
  });

  test("the manual lists every code, under its severity", () => {
    const [errors, warnings] = read("docs/doctor.md", root).split("## Warnings");
    const codesIn = (text: string) =>
      [...text.matchAll(/^\| `([a-z_]+)` \|/gm)].map(([, code]) => code).sort();
    const codesOf = (severity) =>
      Object.keys(SEVERITIES)
        .filter((code) => SEVERITIES[code] === severity)
        .sort();
    expect(codesIn(errors)).toEqual(codesOf("error"));
    expect(codesIn(warnings)).toEqual(codesOf("warning"));
  });
});
