import { spawnSync } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { dirname, join } from "node:path";
import { createHome, runCli, startServer } from "@oked-openshell/testkit/server";
import { expect, onTestFinished, test } from "vitest";
import { version } from "../../../package.json";

const ROOT = join(import.meta.dirname, "../../..");
const ONE_SENTENCE = /^[^\n]+\.\n$/;

function folderWith(files: Record<string, string>) {
  const folder = createHome();
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text, { mode: 0o755 });
  }
  return folder;
}

function serveWith(config: object, files = {}) {
  const whole = {
    listen: "127.0.0.1:0",
    approvers: { default: "team" },
    self_hosted: { listen: "127.0.0.1:0" },
    ...config,
  };
  return runCli([], { cwd: folderWith({ "oked-openshell.yaml": JSON.stringify(whole), ...files }) });
}

test("--version and --help", async () => {
  expect(await runCli(["--version"])).toEqual({ code: 0, stdout: `${version}\n`, stderr: "" });
  expect(await runCli(["--help"])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("serve [options] [file]"),
  });
});

test("a mistyped command or option exits 2 with advice", async () => {
  expect(await runCli(["serv", "--x"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('Did you mean "serve"?'),
  });
  expect(await runCli(["--verison"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("unknown option"),
  });
});

function runOnOldNode(files = {}) {
  const cwd = folderWith({
    "old.cjs": 'Object.defineProperty(process.versions, "node", { value: "22.18.0" });',
    ...files,
  });
  for (const path of ["apps/middleware/bin", "scripts", "package.json"])
    cpSync(join(ROOT, path), join(cwd, path), { recursive: true });
  const args = ["-r", "./old.cjs", "apps/middleware/bin/oked-openshell.js", "--help"];
  return spawnSync(process.execPath, args, { cwd, encoding: "utf8" });
}

test("an old Node is told which it needs", () => {
  expect(runOnOldNode()).toMatchObject({
    status: 1,
    stderr: "oked-openshell needs Node 22.19 or newer, and this is Node 22.18.0.\n",
  });
});

test("in a clone, an old Node hands over to the one that was fetched", () => {
  const fetched = { ".node/bin-folder": "bin", ".node/bin/node": '#!/bin/sh\necho "$@"; exit 7' };
  expect(runOnOldNode(fetched)).toMatchObject({
    status: 7,
    stdout: expect.stringMatching(/bin\/oked-openshell.js --help\n$/),
  });
});

test("the config is the argument, else the variable, else the file in this folder", async () => {
  const cwd = folderWith({
    "a.yaml": "bad: 1",
    "b.yaml": "bad: 1",
    "oked-openshell.yaml": "approvers: {}\nlisen: x",
  });
  const env = { OKED_OPENSHELL_CONFIG: "b.yaml" };
  expect((await runCli(["a.yaml"], { cwd, env })).stderr).toMatch(/^a.yaml:1/);
  expect((await runCli(["--config", "a.yaml"], { cwd, env })).stderr).toMatch(/^a.yaml:1/);
  expect((await runCli(["--config", "a.yaml", "doctor"], { cwd })).stderr).toMatch(/goes before --config/);
  expect((await runCli(["serve"], { cwd, env })).stderr).toMatch(/^b.yaml:1/);
  expect(await runCli([], { cwd })).toEqual({
    code: 2,
    stdout: "",
    stderr:
      "oked-openshell.yaml:1: approvers.default is required\noked-openshell.yaml:2: lisen is not a known key; did you mean listen?\n",
  });
});

test.each(["listen", "self_hosted.listen", "metrics.listen"])(
  "a port in use at %s gets one sentence",
  async (key) => {
    const taken = createServer();
    await new Promise((resolve) => taken.listen(0, "127.0.0.1", resolve));
    onTestFinished(() => void taken.close());
    const listen = `127.0.0.1:${taken.address().port}`;
    expect(
      await serveWith(key === "listen" ? { listen } : { [key.split(".")[0]]: { listen } }),
    ).toMatchObject({
      code: 1,
      stderr: `Cannot listen on ${listen} (${key}): the port is already in use.\n`,
    });
  },
);

test.each([
  [{ approval: { state_file: "plain/state.db" } }, "state.db"],
  [{ self_hosted: { listen: "127.0.0.1:0", data_file: "plain/approver.db" } }, "approver.db"],
  [{ self_hosted: undefined, oked: { api_url: "http://127.0.0.1:1" } }, "OKED_API_KEY"],
  [{ approval: { database_url_env: "DATABASE_URL" } }, "DATABASE_URL"],
  [{ tls: { cert_file: "plain", key_file: "plain" } }, "PEM"],
  [{ gateway_auth: { public_key_file: "plain" } }, "Ed25519"],
])("%j exits 2 with one sentence", async (config, word) => {
  const { code, stderr } = await serveWith(config, { plain: "text" });
  expect(stderr).toMatch(ONE_SENTENCE);
  expect(stderr).toContain(word);
  expect(code).toBe(2);
});

test.each(["SIGTERM", "SIGINT"] as const)(
  "start-up tells a person what to do, and %s exits 0",
  async (signal) => {
    const rules = [{ name: "stale", operation: "github.graphql.MyMerge", tier: "review" }];
    const server = await startServer({ config: { name: "mine", rules } });
    onTestFinished(server.close);
    expect(server.signInLink).toMatch(/^http:/);
    expect(server.stderr).toContain(`name = "mine"\ngrpc_endpoint = "http://127.0.0.1:${server.port}"`);
    expect(server.stderr).toContain("There is no GitHub token");
    expect(server.stderr).toMatch(/yaml:\d+: rule "stale" can never match/);
    expect(server.stderr).not.toContain("Warning");
    expect(server.logs.find(({ event }) => event === "start")).toMatchObject({
      client: `oked-openshell/${version}`,
      approverGroups: ["default"],
      githubEnrichment: false,
      rules: 1,
      entryTtlMinutes: 30,
      restoredEntries: 0,
    });
    expect(await server.kill(signal)).toBe(0);
    expect(server.logs.at(-1)).toMatchObject({ event: "stop", signal });
  },
);

test("a state file that is not ours is set aside", async () => {
  const file = join(folderWith({ "state.json": '{"entries":[]}' }), "state.json");
  const server = await startServer({ config: { approval: { state_file: file } } });
  onTestFinished(server.close);
  const line = server.logs.find(({ event }) => event === "state_file_error");
  expect(line.op).toBe("load");
  expect(readFileSync(line.movedTo, "utf8")).toBe('{"entries":[]}');
});
