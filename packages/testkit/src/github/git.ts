import { spawnSync } from "node:child_process";
import { mkdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { GithubError, found } from "./errors.ts";

export interface GitObject {
  readonly sha: string;
  readonly type: string;
  readonly bytes: Buffer;
}

export interface TreeEntry {
  readonly path: string;
  readonly mode: string;
  readonly type: string;
  readonly sha: string;
  readonly size?: number;
}

/** Keeps the machine's own git settings out. */
export const GIT_ENV = {
  PATH: process.env["PATH"],
  GIT_CONFIG_GLOBAL: "/dev/null",
  GIT_CONFIG_NOSYSTEM: "1",
};

// With no garbage collection every ref stays a file, which is read without starting git.
const CONFIG = `[core]\nbare = true\nfsync = none\n[gc]\nauto = 0
[receive]\nautogc = false\nadvertisePushOptions = true\n[uploadpack]\nallowAnySHA1InWant = true\nallowFilter = true\n`;
const OBJECT_ID = /^[0-9a-f]{40}$/;

/** A real bare repository. Calls are synchronous, so each API request is atomic. */
export class Git {
  readonly dir: string;
  readonly #answers = new Map<string, Buffer>();

  /** A fork shares its parent's objects, as on GitHub: either can name the other's commits by id. */
  constructor(dir: string, parent?: Git) {
    this.dir = dir;
    mkdirSync(join(dir, "refs"), { recursive: true });
    if (parent) symlinkSync(join(parent.dir, "objects"), join(dir, "objects"));
    else mkdirSync(join(dir, "objects"));
    writeFileSync(join(dir, "config"), CONFIG);
    this.setHead("main");
  }

  setHead(branch: string): void {
    writeFileSync(join(this.dir, "HEAD"), `ref: refs/heads/${branch}\n`);
  }

  #try(args: string[], input?: string | Uint8Array): Buffer | undefined {
    const env = { ...GIT_ENV, GIT_DIR: this.dir };
    const result = spawnSync("git", args, { env, input, maxBuffer: Infinity });
    if (result.error && result.status === null) throw result.error;
    return result.status === 0 ? result.stdout : undefined;
  }

  run(args: string[], input?: string | Uint8Array): string {
    return found(this.#try(args, input), `Validation Failed (git ${args[0]})`, 422).toString().trimEnd();
  }

  /** For questions about object ids, whose answers never change. */
  #ask(...args: string[]): Buffer | undefined {
    const key = args.join(" ");
    const answer = this.#answers.get(key) ?? this.#try(args);
    if (answer) this.#answers.set(key, answer);
    return answer;
  }

  ref(name: string): string | undefined {
    const file = join(this.dir, name);
    if (!name.startsWith("refs/") || name.includes("..")) return undefined;
    try {
      return statSync(file).isFile() ? readFileSync(file, "utf8").trim() : undefined;
    } catch {
      return undefined;
    }
  }

  refs(prefix: string): string[] {
    return this.run(["for-each-ref", "--format=%(refname)"])
      .split("\n")
      .filter((name) => name.startsWith(prefix));
  }

  /** Null deletes the ref. */
  setRef(name: string, sha: string | null): void {
    this.run(sha === null ? ["update-ref", "-d", "--", name] : ["update-ref", "--", name, sha]);
  }

  object(sha: string): GitObject | undefined {
    const type = OBJECT_ID.test(sha) ? this.#ask("cat-file", "-t", sha)?.toString().trim() : undefined;
    return type ? { sha, type, bytes: found(this.#ask("cat-file", type, sha)) } : undefined;
  }

  /** The object that an id, or a ref in any of its spellings, names. */
  resolve(name: string): string | undefined {
    if (OBJECT_ID.test(name)) return this.object(name)?.sha;
    if (name === "HEAD") return this.ref(readFileSync(join(this.dir, "HEAD"), "utf8").slice(5).trim());
    const byRef = ["", "refs/", "refs/tags/", "refs/heads/"].map((prefix) => this.ref(prefix + name));
    const shortId = /^[0-9a-f]{7,}$/.test(name) ? this.#try(["rev-parse", "--verify", name]) : undefined;
    return byRef.find(Boolean) ?? shortId?.toString().trim();
  }

  peel(name: string, type: "commit" | "tree"): string | undefined {
    const sha = this.resolve(name);
    return sha && this.#ask("rev-parse", "--verify", `${sha}^{${type}}`)?.toString().trim();
  }

  tree(sha: string, recursive = false): TreeEntry[] {
    const listing = found(
      this.#ask("ls-tree", "-z", "-l", ...(recursive ? ["-r", "-t"] : []), sha),
    ).toString();
    return [...listing.matchAll(/(\d+) (\w+) (\w+) +(\S+)\t([^\0]*)\0/g)].map(
      ([, mode = "", type = "", sha = "", size, path = ""]) => ({
        path,
        mode,
        type,
        sha,
        ...(type === "blob" && { size: Number(size) }),
      }),
    );
  }

  entry(commit: string, path: string): TreeEntry | undefined {
    return this.tree(commit, true).find((entry) => entry.path === path);
  }

  mergeBase(one: string, other: string): string | undefined {
    return this.#ask("merge-base", one, other)?.toString().trim();
  }

  /** The commits of `head` that `base` lacks, oldest first. */
  between(base: string, head: string): string[] {
    return (
      found(this.#ask("rev-list", "--reverse", `${base}..${head}`))
        .toString()
        .match(/\w+/g) ?? []
    );
  }

  write(type: string, content: string | Uint8Array): string {
    return this.run(["hash-object", "-w", "-t", type, "--stdin"], content);
  }

  /** The tree `base` with `entry` put at `path`, or with that path removed. */
  editTree(base: string | undefined, path: string, entry: Omit<TreeEntry, "path"> | null): string {
    const [name = "", ...rest] = path.split("/");
    if (!name) throw new GithubError(422, "path contains a malformed path component");
    const entries = base ? this.tree(base) : [];
    let replacement = entry;
    if (rest.length > 0) {
      const folder = entries.find((old) => old.path === name && old.type === "tree");
      const sha = this.editTree(folder?.sha, rest.join("/"), entry);
      replacement = this.tree(sha).length > 0 ? { mode: "040000", type: "tree", sha } : null;
    }
    const kept = entries.filter((old) => old.path !== name);
    if (replacement) kept.push({ ...replacement, path: name });
    return this.run(["mktree", "-z"], kept.map((e) => `${e.mode} ${e.type} ${e.sha}\t${e.path}\0`).join(""));
  }

  writeCommit(tree: string, parents: readonly string[], message: string): string {
    const people = ["author", "committer"].map((role) => `${role} ${signature()}`);
    const head = [`tree ${tree}`, ...parents.map((sha) => `parent ${sha}`), ...people];
    return this.write("commit", `${head.join("\n")}\n\n${message}`);
  }
}

export function signature(): string {
  return `Mona <mona@example.com> ${Math.floor(Date.now() / 1000)} +0000`;
}

/** The header values and the message of a commit or a tag. */
export function parseObject({ bytes }: GitObject): { values: (key: string) => string[]; message: string } {
  const [head = "", ...body] = bytes.toString().split("\n\n");
  const values = (key: string): string[] =>
    head.split("\n").flatMap((line) => (line.startsWith(`${key} `) ? [line.slice(key.length + 1)] : []));
  // GitHub drops a message's final newline, so its JSON alone does not always rebuild the object.
  return { values, message: body.join("\n\n").trimEnd() };
}
