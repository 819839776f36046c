import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import type { GitObject } from "../src/git/objects.ts";

/** A pack that git made, and what git says of its commits and trees. */
export interface Sample {
  readonly bytes: Buffer;
  readonly tip: string;
  readonly objects: ReadonlyMap<string, GitObject>;
  /** The commits and trees that its deltas may build on. */
  readonly bases: readonly GitObject[];
}

const COMMITS = 8;
const LONG_TEXT = Array.from({ length: 30 }, (_, line) => `Line ${line * 7919} of a long text.\n`).join("");

/** Whole and thin packs, with both kinds of delta. They are the same on every run of one git version. */
export function makeCorpus(): Sample[] {
  const dir = mkdtempSync(join(tmpdir(), "pack-corpus-"));
  const date = "1700000000 +0200";
  const env = { PATH: process.env["PATH"], HOME: dir, GIT_AUTHOR_DATE: date, GIT_COMMITTER_DATE: date };
  const settings = ["user.name=A", "user.email=a@example.com", "pack.threads=1"].flatMap((one) => [
    "-c",
    one,
  ]);
  const git = (args: string[], input = ""): Buffer =>
    execFileSync("git", [...settings, ...args], { cwd: dir, env, input });
  const lines = (args: string[], input = ""): string[] => git(args, input).toString().trim().split("\n");

  function write(path: string, text: string): void {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), text);
  }

  function objectsOf(range: string): Map<string, GitObject> {
    const output = git(
      ["cat-file", "--batch"],
      lines(["rev-list", "--objects", "--no-object-names", range]).join("\n"),
    );
    const objects = new Map<string, GitObject>();
    for (let at = 0; at < output.length;) {
      const start = output.indexOf("\n", at) + 1;
      const [id = "", type, size] = output.toString("latin1", at, start - 1).split(" ");
      at = start + Number(size) + 1;
      if (type === "commit" || type === "tree")
        objects.set(id, { type, data: output.subarray(start, at - 1) });
    }
    return objects;
  }

  try {
    git(["init", "-q", "-b", "main"]);
    for (let file = 0; file < 12; file++) write(`file-${file}.txt`, `${file}\n`);
    for (let commit = 0; commit < COMMITS; commit++) {
      write(commit % 3 ? `src/${commit % 2}.js` : ".github/workflows/ci.yml", `${LONG_TEXT}${commit}\n`);
      git(["add", "."]);
      git(["commit", "-q", "-m", `Commit ${commit}\n\n${LONG_TEXT}`]);
    }
    const [tip = ""] = lines(["rev-parse", "HEAD"]);
    return [0, 1, 4].flatMap((count) => {
      const objects = objectsOf(count ? `HEAD~${count}..HEAD` : "HEAD");
      const bases = count ? [...objectsOf(`HEAD~${count}`).values()] : [];
      const revisions = count ? `HEAD\n^HEAD~${count}\n` : "HEAD\n";
      return [[], ["--delta-base-offset"]].map((flags) => {
        const bytes = git(["pack-objects", "-q", "--revs", "--thin", "--stdout", ...flags], revisions);
        return { bytes, tip, objects, bases };
      });
    });
  } finally {
    rmSync(dir, { recursive: true });
  }
}
