import { basename } from "node:path/posix";
import { GithubError, found } from "./errors.ts";
import { type TreeEntry, signature } from "./git.ts";
import type { Repository } from "./repository.ts";
import { type Call, type Route, route } from "./route.ts";
import { type Json, blobJson, commitJson, gitCommitJson, refJson, tagJson, treeJson } from "./shapes.ts";

interface FileChange {
  message: string;
  content?: string;
  branch?: string;
  sha?: string;
}

interface NewTree {
  base_tree?: string;
  tree: { path: string; mode: string; type?: string; sha?: string | null; content?: string }[];
}

function branchJson(repo: Repository, name: string): Json {
  return { name, commit: commitJson(repo, found(repo.tip(name), "Branch not found")), protected: false };
}

function entryJson({ path, sha, type, size = 0 }: TreeEntry, folder = ""): Json {
  return { type: type === "tree" ? "dir" : "file", name: basename(path), path: folder + path, sha, size };
}

function readContents({ repo, query }: Call<unknown>, path = ""): unknown {
  const commit = found(repo.git.peel(query.get("ref") ?? "HEAD", "commit"), "No commit found for the ref");
  if (!path) return repo.git.tree(commit).map((child) => entryJson(child));
  const entry = found(repo.git.entry(commit, path));
  if (entry.type === "tree") return repo.git.tree(entry.sha).map((child) => entryJson(child, `${path}/`));
  return { ...blobJson(repo, entry.sha), ...entryJson(entry) };
}

function changeFile({ repo, body }: Call<FileChange>, path: string, content: Buffer | null): Json {
  const { branch = repo.defaultBranch, message } = body;
  const old = repo.git.entry(found(repo.tip(branch), `Branch ${branch} not found`), path);
  if (old && !body.sha) throw new GithubError(422, `Invalid request.\n\n"sha" wasn't supplied.`);
  if (old && old.sha !== body.sha) throw new GithubError(409, `${path} does not match ${body.sha}`);
  if (!content) found(old);
  const sha = repo.commit({ branch, message, files: { [path]: content } });
  return {
    content: content && entryJson(found(repo.git.entry(sha, path))),
    commit: gitCommitJson(repo, sha),
  };
}

function createTree({ repo, body }: Call<NewTree>): Json {
  let tree = body.base_tree && found(repo.git.peel(body.base_tree, "tree"), "Invalid tree info", 422);
  for (const { path, mode, type = "blob", sha, content } of body.tree) {
    const id = content === undefined ? sha : repo.git.write("blob", content);
    tree = repo.git.editTree(tree, path, id ? { mode, type, sha: id } : null);
  }
  return treeJson(repo, found(tree, "Invalid tree info", 422));
}

function compare({ site, repo }: Call<unknown>, ...labels: string[]): Json {
  const [base = "", head = ""] = labels.map((label) => {
    const side = site.headOf(repo, label);
    return found(side.headRepo.git.peel(side.head, "commit"));
  });
  const mergeBase = found(
    repo.git.mergeBase(base, head),
    `No common ancestor between ${labels.join(" and ")}.`,
  );
  const ahead = repo.git.between(base, head);
  const behind = repo.git.between(head, base);
  const ifNotAhead = behind.length > 0 ? "behind" : "identical";
  const ifAhead = behind.length > 0 ? "diverged" : "ahead";
  return {
    status: ahead.length > 0 ? ifAhead : ifNotAhead,
    ahead_by: ahead.length,
    behind_by: behind.length,
    total_commits: ahead.length,
    base_commit: commitJson(repo, base),
    merge_base_commit: commitJson(repo, mergeBase),
    commits: ahead.map((sha) => commitJson(repo, sha)),
  };
}

function listRefs({ repo }: Call<unknown>, prefix: string): Json[] {
  return repo.git.refs(`refs/${prefix}`).map((ref) => refJson(repo, ref));
}

/** What a token needs the Contents permission for. */
export const CODE_ROUTES: readonly Route[] = [
  route("GET /branches", 200, ({ repo }) =>
    repo.git.refs("refs/heads/").map((ref) => branchJson(repo, ref.slice("refs/heads/".length))),
  ),
  route("GET /branches/*", 200, ({ repo }, name) => branchJson(repo, name)),
  route("GET /commits", 200, ({ repo, query }) => {
    const tip = found(repo.git.peel(query.get("sha") ?? "HEAD", "commit"));
    const history = repo.git.run(["rev-list", `--max-count=${query.get("per_page") ?? 30}`, tip]);
    return history.split("\n").map((sha) => commitJson(repo, sha));
  }),
  route("GET /commits/*", 200, ({ repo }, ref) =>
    commitJson(repo, found(repo.git.peel(ref, "commit"), `No commit found for SHA: ${ref}`, 422)),
  ),
  route("GET /compare/*...*", 200, compare),

  route("GET /contents/?*", 200, readContents),
  route<FileChange>("PUT /contents/*", 201, (call, path) =>
    changeFile(call, path, Buffer.from(call.body.content ?? "", "base64")),
  ),
  route<FileChange>("DELETE /contents/*", 200, (call, path) => changeFile(call, path, null)),

  route("GET /git/matching-refs/?*", 200, listRefs),
  route("GET /git/refs?/*", 200, ({ repo }, ref) => refJson(repo, `refs/${ref}`)),
  route<{ ref: string; sha: string }>("POST /git/refs", 201, ({ repo, body }) => {
    repo.createRef(body.ref, body.sha);
    return refJson(repo, body.ref);
  }),
  route<{ sha: string; force?: boolean }>("PATCH /git/refs/*", 200, ({ repo, body }, ref) => {
    repo.updateRef(`refs/${ref}`, body.sha, body.force);
    return refJson(repo, `refs/${ref}`);
  }),
  route("DELETE /git/refs/*", 204, ({ repo }, ref) => repo.deleteRef(`refs/${ref}`)),

  route("GET /git/blobs/*", 200, ({ repo }, sha) => blobJson(repo, sha)),
  route<{ content: string; encoding?: "utf-8" | "base64" }>("POST /git/blobs", 201, ({ repo, body }) => {
    const { sha, url } = blobJson(repo, repo.git.write("blob", Buffer.from(body.content, body.encoding)));
    return { sha, url };
  }),
  route("GET /git/trees/*", 200, ({ repo, query }, name) => {
    // Asked by commit or ref, GitHub's `sha` is the commit's id, not its tree's.
    const sha = repo.git.peel(name, "commit") ?? found(repo.git.peel(name, "tree"));
    return treeJson(repo, sha, query.has("recursive"));
  }),
  route("POST /git/trees", 201, createTree),
  route("GET /git/commits/*", 200, ({ repo }, sha) => gitCommitJson(repo, sha)),
  route<{ message: string; tree: string; parents?: string[] }>("POST /git/commits", 201, ({ repo, body }) => {
    const { tree, parents = [], message } = body;
    for (const sha of [tree, ...parents]) found(repo.git.object(sha), `${sha} does not exist`, 422);
    return gitCommitJson(repo, repo.git.writeCommit(tree, parents, message));
  }),
  route("GET /git/tags/*", 200, ({ repo }, sha) => tagJson(repo, sha)),
  route<Record<"tag" | "message" | "object" | "type", string>>("POST /git/tags", 201, ({ repo, body }) => {
    const head = `object ${body.object}\ntype ${body.type}\ntag ${body.tag}\ntagger ${signature()}`;
    return tagJson(repo, repo.git.write("tag", `${head}\n\n${body.message}`));
  }),
];
