import { existsSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";

/** The path of a program that a test needs. Where it is missing the test is skipped, but CI fails. */
export function findTool(name: string): string | undefined {
  const directories = (process.env["PATH"] ?? "").split(delimiter);
  const found = directories.map((directory) => join(directory, name)).find((path) => existsSync(path));
  if (found) return found;
  if (process.env["OKED_REQUIRE_TOOLS"]) throw new Error(`${name} is not on PATH`);
  console.warn(`${name} is not on PATH, so the tests that need it are skipped.`);
  return undefined;
}

/** A file of third-party test data, which is kept outside this repository. */
export function readTestData(name: string): string | undefined {
  const folder = process.env["OKED_TEST_DATA"];
  if (folder) return readFileSync(join(folder, name), "utf8");
  console.warn(`OKED_TEST_DATA is not set, so the tests on ${name} are skipped.`);
  return undefined;
}
