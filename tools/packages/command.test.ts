import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, inject, test } from "vitest";
import manifest from "../../package.json" with { type: "json" };
import { checkout, installInNewProject, run } from "./shell.ts";

const SOURCES = {
  "its tarball": join(inject("tarballs"), `oked-openshell-${manifest.version}.tgz`),
  git: `git+file://${inject("clone")}`,
};

describe.each(Object.entries(SOURCES))("the command, installed from %s", (_, source) => {
  let project, command;
  const read = (path) => readFileSync(join(project, "node_modules/oked-openshell", path), "utf8");

  beforeAll(async () => {
    project = await installInNewProject(inject("scratch"), source);
    command = join(project, "node_modules/.bin/oked-openshell");
  });

  test("knows its version, and brings no other package", async () => {
    expect(await run(project, [command, "--version"])).toBe(`${manifest.version}\n`);
    const installed = readdirSync(join(project, "node_modules")).filter((name) => !name.startsWith("."));
    expect(installed).toEqual(["oked-openshell"]);
  });

  test("carries its licence, and those of the packages inside it", () => {
    expect(read("LICENSE")).toContain("Apache License");
    const notices = read("apps/middleware/dist/THIRD-PARTY-LICENSES.txt");
    expect(notices).toMatch(/^zod \S+ \(MIT\)\s+MIT License\s+Copyright/m);
  });

  test("runs the main job in a browser, and sets an agent up", async () => {
    const tests = ["browser", "setup-agent"].map((name) => `apps/middleware/test/${name}.test.ts`);
    const env = { OKED_TEST_BIN: command, OKED_REQUIRE_TOOLS: "1", NO_COLOR: "1" };
    const names = "a merge is denied, approved|oked-wait runs";
    const report = await run(checkout, ["node_modules/.bin/vitest", "run", ...tests, "-t", names], env);
    expect(report).toMatch(/Test Files +2 passed \(2\)/);
  });
});
