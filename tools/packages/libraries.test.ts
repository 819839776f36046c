import { globSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { marked } from "marked";
import { beforeAll, describe, expect, inject, test } from "vitest";
import { checkout, installInNewProject, run } from "./shell.ts";

const clone = inject("clone");
const read = (...path) => readFileSync(join(...path), "utf8");
const tool = (name) => join(checkout, "node_modules/.bin", name);

const libraries = globSync("packages/*/package.json", { cwd: clone })
  .map((path) => JSON.parse(read(clone, path)))
  .filter((manifest) => !manifest.private)
  .map(({ name, version, dependencies }) => ({
    name,
    dependencies: Object.keys(dependencies),
    tarball: join(inject("tarballs"), `${name.slice(1).replace("/", "-")}-${version}.tgz`),
  }));
const tarballOf = (name) => libraries.find((library) => library.name === `@oked-openshell/${name}`).tarball;

async function runExample(project, name) {
  const blocks = marked.lexer(read(project, "node_modules", name, "README.md"));
  const { lang, text } = blocks.find((block) => block.type === "code" && ["js", "ts"].includes(block.lang));
  writeFileSync(join(project, `example.${lang}`), text);
  return run(project, ["node", `example.${lang}`]);
}

/** Checks the declarations themselves too, with no types but those that the package asks for. */
async function compileImport(project, name) {
  writeFileSync(join(project, "import.ts"), `export * from "${name}";`);
  await run(project, [tool("tsc"), "--noEmit", "--strict", "--module", "nodenext", "import.ts"]);
}

let together;
beforeAll(async () => {
  await run(clone, ["npm", "run", "build"]);
  const workspaces = libraries.map(({ name }) => `--workspace=${name}`);
  await run(clone, [
    "npm",
    "pack",
    "--ignore-scripts",
    "--pack-destination",
    inject("tarballs"),
    ...workspaces,
  ]);
  together = await installInNewProject(inject("scratch"), ...libraries.map(({ tarball }) => tarball));
});

describe.each(libraries)("$name", ({ name, dependencies, tarball }) => {
  test("passes publint and attw", async () => {
    await run(together, [tool("publint"), "--strict", tarball]);
    await run(together, [tool("attw"), "--profile", "esm-only", tarball]);
  });

  test("has the licence, and depends on just what it imports", () => {
    const folder = join(together, "node_modules", name);
    expect(read(folder, "LICENSE")).toBe(read(checkout, "LICENSE"));

    const code = globSync("dist/**/*.{js,d.ts}", { cwd: folder })
      .map((path) => read(folder, path))
      .join("\n");
    const imports = code.matchAll(/(?:^(?:import|export) .* from |\bimport\()"((?:@[\w-]+\/)?[\w-]+)["/]/gm);
    const types = code.matchAll(/^\/\/\/ <reference types="(.+?)"/gm);
    const used = [...imports.map((match) => match[1]), ...types.map((match) => `@types/${match[1]}`)];
    expect(new Set(dependencies)).toEqual(new Set(used));
  });

  test("has types that compile", () => compileImport(together, name));

  test("has a README whose example runs", async () => {
    expect(await runExample(together, name)).not.toBe("");
  });
});

test("the classifier works alone, with no server and no description of GitHub's API", async () => {
  const name = "@oked-openshell/classifier";
  const project = await installInNewProject(inject("scratch"), tarballOf("classifier"), tarballOf("request"));
  expect(await runExample(project, name)).toContain("Merge PR #42 in acme/web");
  await compileImport(project, name);

  const installed = globSync(["[a-z]*", "@*/*"], { cwd: join(project, "node_modules") });
  expect(new Set(installed)).toEqual(
    new Set([name, "@oked-openshell/request", "graphql", "lru-cache", "re2js"]),
  );
});
