import { cpSync, existsSync, mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { TestProject } from "vitest/node";
import { checkout, run } from "./shell.ts";

declare module "vitest" {
  interface ProvidedContext {
    /** A temporary folder, which holds the next two. */
    scratch: string;
    /** The working tree as a repository of one commit, so that what is checked need not be committed. */
    clone: string;
    tarballs: string;
  }
}

/** Packs the command in a fresh clone, which also installs that clone's dependencies. */
export async function setup(project: TestProject): Promise<() => void> {
  const scratch = mkdtempSync(join(tmpdir(), "oked-packages-"));
  const clone = join(scratch, "clone");
  const tarballs = join(scratch, "tarballs");
  mkdirSync(tarballs);

  const listed = await run(checkout, ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]);
  for (const path of listed.split("\0")) {
    if (path && existsSync(join(checkout, path))) cpSync(join(checkout, path), join(clone, path));
  }
  const author = ["-c", "user.name=check", "-c", "user.email=check@example.com"];
  await run(clone, ["git", "init", "--quiet"]);
  await run(clone, ["git", "add", "."]);
  await run(clone, ["git", ...author, "commit", "--quiet", "--no-gpg-sign", "--message=The working tree"]);
  await run(clone, ["npm", "pack", "--pack-destination", tarballs]);

  project.provide("scratch", scratch);
  project.provide("clone", clone);
  project.provide("tarballs", tarballs);
  return () => rmSync(scratch, { recursive: true, force: true });
}
