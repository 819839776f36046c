import { createHash } from "node:crypto";
import { Failure } from "../failure.ts";

/** The largest octopus merge in Linux has 66. */
const MAX_PARENTS = 100;
const MAX_SUBJECT_BYTES = 1024;
const ID_BYTES = 20;
const TREE_LINE = "tree ".length + 41;
const PARENT_LINE = "parent ".length + 41;

/** `.github`, and the names that macOS or Windows check out into the same folder. */
const DOT_GITHUB = /^(?:\.github[. ]*|github~\d)(?:[\\:]|$)/i;
const IGNORED_BY_MACOS = /[\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]/g;

export interface GitObject {
  readonly type: "commit" | "tree";
  readonly data: Buffer;
}

export interface Commit {
  readonly tree: string;
  readonly parents: readonly string[];
}

export interface DotGithub {
  /** Equal for two root trees when their `.github` is. Empty when there is none. */
  readonly fingerprint: string;
  readonly isLink: boolean;
}

export function idOf({ type, data }: GitObject): string {
  return createHash("sha1").update(`${type} ${data.length}\0`).update(data).digest("hex");
}

/** As in git, only the lines right after `tree` name parents. */
export function parseCommit(data: Buffer): Commit {
  const tree = /^tree ([\da-f]{40})\n$/.exec(data.toString("latin1", 0, TREE_LINE))?.[1];
  if (!tree) throw new Failure("A commit in the push is malformed.");
  const parents: string[] = [];
  for (let at = TREE_LINE; data.toString("latin1", at, at + 7) === "parent "; at += PARENT_LINE) {
    const parent = /^parent ([\da-f]{40})\n$/.exec(data.toString("latin1", at, at + PARENT_LINE))?.[1];
    if (!parent) throw new Failure("A commit in the push is malformed.");
    if (parents.push(parent) > MAX_PARENTS) throw new Failure("A commit in the push has too many parents.");
  }
  return { tree, parents };
}

export function subjectOf(commit: Buffer): string {
  const blankLine = commit.indexOf("\n\n");
  if (blankLine < 0) return "";
  const start = commit.subarray(blankLine + 2, blankLine + 3 + MAX_SUBJECT_BYTES);
  const end = start.indexOf("\n");
  if (end >= 0) return start.toString("utf8", 0, end);
  return start.toString("utf8", 0, MAX_SUBJECT_BYTES) + (start.length > MAX_SUBJECT_BYTES ? "…" : "");
}

/** Refuses a tree that is out of order or repeats a name, since two readers could find different entries. */
export function dotGithubOf(rootTree: Buffer): DotGithub {
  const text = rootTree.toString("latin1");
  const entry = /([0-7]{5,6}) ([^\0/]+)\0/y;
  let fingerprint = "";
  let isLink = false;
  let previous = "";
  while (entry.lastIndex < text.length) {
    const [, mode = "", name = ""] = entry.exec(text) ?? [];
    const format = parseInt(mode, 8) & 0o170000;
    const sortKey = format === 0o040000 ? `${name}/` : name;
    const idEnd = entry.lastIndex + ID_BYTES;
    if (sortKey <= previous || idEnd > text.length) throw new Failure("A commit's root tree is malformed.");
    if (isDotGithub(name)) {
      fingerprint += `${mode} ${name}\0${text.slice(entry.lastIndex, idEnd)}`;
      isLink ||= format === 0o120000;
    }
    previous = sortKey;
    entry.lastIndex = idEnd;
  }
  return { fingerprint, isLink };
}

function isDotGithub(latin1Name: string): boolean {
  // Every character that macOS ignores starts with one of these bytes.
  if (!/[\xe2\xef]/.test(latin1Name)) return DOT_GITHUB.test(latin1Name);
  return DOT_GITHUB.test(Buffer.from(latin1Name, "latin1").toString().replace(IGNORED_BY_MACOS, ""));
}
