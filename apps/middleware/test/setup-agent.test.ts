import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { runCli } from "@oked-openshell/testkit/server";
import { expect, test } from "vitest";

/** Plays the CLI for a sandbox named demo, whose /sandbox is the folder $ROOT. $FAULT spoils calls on CLAUDE.md. */
const OPENSHELL = `#!/usr/bin/env bash
set -- "\${@//\\/sandbox/$ROOT}"
case "$FAULT: $*" in
  fails:*CLAUDE.md*) echo "connection lost" >&2; exit 1 ;;
  silent:*CLAUDE.md* | lost:*upload\\ demo*CLAUDE.md*) exit 0 ;;
  cut:*CLAUDE.md*) "\${@:7}" | head -n 2; exit 0 ;;
  *": sandbox exec -n demo --no-tty -- "*) exec "\${@:7}" ;;
  *": sandbox upload demo "*) exec cp "$4" "$5" ;;
  *) echo "sandbox not found" >&2; exit 1 ;;
esac
`;

function createSandbox({ onTestFinished }, files: Record<string, string | Buffer> = {}) {
  const folder = fs.mkdtempSync(join(tmpdir(), "setup-agent-"));
  onTestFinished(() => fs.rmSync(folder, { recursive: true }));
  const root = join(folder, "root");
  fs.mkdirSync(root);
  fs.writeFileSync(join(folder, "openshell"), OPENSHELL, { mode: 0o755 });
  for (const [name, content] of Object.entries(files)) fs.writeFileSync(join(root, name), content);
  const env = { ROOT: root, PATH: folder + delimiter + process.env.PATH };
  return {
    root,
    setUp: (args = ["demo"], more = {}) => runCli(["setup-agent", ...args], { env: { ...env, ...more } }),
    read: (name = "CLAUDE.md") => fs.readFileSync(join(root, name), "latin1"),
    changeTimes: () =>
      fs
        .globSync(["*", ".*", ".*/**"], { cwd: root })
        .map((name) => [name, fs.lstatSync(join(root, name)).ctimeMs]),
  };
}

test.concurrent("oked-wait runs as the instructions spell it, and a second run changes nothing", async (context) => {
  const { root, setUp, read, changeTimes } = createSandbox(context);
  expect(await setUp()).toMatchObject({ code: 0, stderr: expect.stringContaining("every Node program") });
  expect(read().match(/`oked_\w+`/g)).toHaveLength(6);
  const command = /^ +(\S+) -- gh/m.exec(read())![1].replace("/sandbox", root);
  expect(String(execFileSync(command, ["--", "echo", "hello"]))).toBe("hello\n");

  const before = changeTimes();
  expect((await setUp()).stdout.match(/is up to date/g)).toHaveLength(2);
  expect(changeTimes()).toEqual(before);
});

test.concurrent("the file keeps its bytes, its line ends and its link", async (context) => {
  const mine = "\xEF\xBB\xBF# Caf\xE9 $& 'notes'\r\nNo newline at the end";
  const { root, setUp, read } = createSandbox(context, { "CLAUDE.md": Buffer.from(mine, "latin1") });
  fs.symlinkSync("CLAUDE.md", join(root, "AGENTS.md"));
  await setUp(["demo", "--agent", "codex"]);
  expect(read().startsWith(`${mine}\r\n\r\n<!--`)).toBe(true);
  expect(read()).not.toMatch(/[^\r]\n/);
  expect(fs.readlinkSync(join(root, "AGENTS.md"))).toBe("CLAUDE.md");
});

test.concurrent("an older section is replaced where it stands", async (context) => {
  const old = "Above\n<!-- oked-openshell:begin -->\nStale\n<!-- oked-openshell:end -->\nBelow\n";
  const { setUp, read } = createSandbox(context, { "CLAUDE.md": old });
  await setUp();
  expect(read()).toMatch(/^Above\n<!-- oked-openshell:begin -->\n## Requests.*-->\nBelow\n$/s);
  expect(read()).not.toContain("Stale");
});

test.concurrent.for([
  ["fails", "Mine\n", "connection lost"],
  ["silent", "Mine\n", "incomplete"],
  ["cut", "Mine\n".repeat(99), "incomplete"],
  ["lost", "Mine\n", "did not arrive"],
  ["", "<!-- oked-openshell:begin -->\nMine\n", "left alone"],
  ["", "M\0i\0n\0e\0", "UTF-8"],
])("nothing is lost when the call or the file is bad (%#)", async ([FAULT, content, cause], context) => {
  const { setUp, read } = createSandbox(context, { "CLAUDE.md": content });
  expect(await setUp(["demo"], { FAULT })).toMatchObject({ code: 1, stderr: expect.stringContaining(cause) });
  expect(read()).toBe(content);
});

test.concurrent("a wrong sandbox, name or agent, and a missing CLI, each get a sentence", async (context) => {
  const { root, setUp } = createSandbox(context);
  expect((await setUp(["other"])).stderr).toContain("sandbox not found");
  expect((await setUp(["a b"])).code).toBe(2);
  expect((await setUp(["demo", "--agent", "x"])).stderr).toContain("claude, codex");
  expect((await setUp(["demo"], { PATH: root })).stderr).toContain("not on PATH");
});
