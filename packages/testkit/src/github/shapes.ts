import { found } from "./errors.ts";
import { parseObject } from "./git.ts";
import { type Comment, type Issue, type Pull, type Release, type Repository, isPull } from "./repository.ts";

/** REST's JSON, with the fields that clients read. */
export type Json = Record<string, unknown>;

export const VIEWER = { login: "agent", id: 1, node_id: "U_kgDO1", type: "User" };

const apiUrl = (repo: Repository): string => `https://api.github.com/repos/${repo.name}`;
export const webUrl = (repo: Repository): string => `https://github.com/${repo.name}`;
export const issueUrl = (repo: Repository, issue: Issue): string =>
  `${webUrl(repo)}/${isPull(issue) ? "pull" : "issues"}/${issue.number}`;

export function repositoryJson(repo: Repository): Json {
  return {
    ...repo.settings,
    id: repo.id,
    node_id: repo.nodeId,
    name: repo.name.slice(repo.owner.length + 1),
    full_name: repo.name,
    owner: { login: repo.owner, type: "Organization" },
    default_branch: repo.defaultBranch,
    fork: repo.parent !== undefined,
    ...(repo.parent && { parent: repositoryJson(repo.parent) }),
    url: apiUrl(repo),
    html_url: webUrl(repo),
  };
}

export function issueJson(repo: Repository, issue: Issue): Json {
  const { number, title, body, state } = issue;
  const html_url = issueUrl(repo, issue);
  const shared = { id: number, node_id: issue.nodeId, number, title, body, state, user: VIEWER, html_url };
  return { ...shared, comments: issue.comments.length, ...(isPull(issue) && { pull_request: { html_url } }) };
}

export function pullJson(repo: Repository, pull: Pull): Json {
  const side = (of: Repository, ref: string, sha: string | undefined): Json => ({
    label: `${of.owner}:${ref}`,
    ref,
    sha,
    repo: repositoryJson(of),
  });
  return {
    ...issueJson(repo, pull),
    pull_request: undefined,
    draft: pull.draft,
    merged: pull.mergeCommit !== null,
    merge_commit_sha: pull.mergeCommit,
    head: side(pull.headRepo, pull.head, repo.headOf(pull)),
    base: side(repo, pull.base, repo.tip(pull.base)),
  };
}

export function commentJson(repo: Repository, issue: Issue, { id, nodeId, body }: Comment): Json {
  return { id, node_id: nodeId, body, user: VIEWER, html_url: `${issueUrl(repo, issue)}#issuecomment-${id}` };
}

export function releaseJson(repo: Repository, { id, fields, assets }: Release): Json {
  return {
    draft: false,
    ...fields,
    id,
    assets,
    url: `${apiUrl(repo)}/releases/${id}`,
    html_url: `${webUrl(repo)}/releases/tag/${fields.tag_name}`,
    upload_url: `https://uploads.github.com/repos/${repo.name}/releases/${id}/assets{?name,label}`,
  };
}

function link(repo: Repository, type: string, sha: string): Json {
  return { sha, url: `${apiUrl(repo)}/git/${type}s/${sha}` };
}

/** GitHub gives every date in UTC, whatever zone the object has. */
function person(line = ""): Json {
  const [, name, email, seconds] = /^(.*) <(.*)> (\d+)/.exec(line) ?? [];
  return { name, email, date: new Date(Number(seconds ?? 0) * 1000).toISOString().replace(".000", "") };
}

const UNSIGNED = { verified: false, reason: "unsigned", signature: null, payload: null, verified_at: null };

export function refJson(repo: Repository, ref: string): Json {
  const { sha, type } = found(repo.git.object(found(repo.git.ref(ref))));
  const object = { ...link(repo, type, sha), type };
  return { ref, node_id: repo.refNodeId(ref), url: `${apiUrl(repo)}/git/${ref}`, object };
}

function read(repo: Repository, type: string, sha: string): ReturnType<typeof parseObject> {
  const object = repo.git.object(sha);
  return parseObject(found(object?.type === type ? object : undefined));
}

export function gitCommitJson(repo: Repository, sha: string): Json {
  const { values, message } = read(repo, "commit", sha);
  return {
    ...link(repo, "commit", sha),
    html_url: `${webUrl(repo)}/commit/${sha}`,
    author: person(values("author")[0]),
    committer: person(values("committer")[0]),
    message,
    tree: link(repo, "tree", found(values("tree")[0])),
    parents: values("parent").map((parent) => link(repo, "commit", parent)),
    verification: UNSIGNED,
  };
}

export function commitJson(repo: Repository, sha: string): Json {
  const { parents, html_url, sha: _, ...commit } = gitCommitJson(repo, sha);
  return { sha, url: `${apiUrl(repo)}/commits/${sha}`, html_url, commit, parents };
}

export function tagJson(repo: Repository, sha: string): Json {
  const { values, message } = read(repo, "tag", sha);
  const type = found(values("type")[0]);
  const object = { ...link(repo, type, found(values("object")[0])), type };
  const tagger = person(values("tagger")[0]);
  return {
    ...link(repo, "tag", sha),
    tag: values("tag")[0],
    message,
    tagger,
    object,
    verification: UNSIGNED,
  };
}

export function treeJson(repo: Repository, sha: string, recursive = false): Json {
  const tree = repo.git
    .tree(sha, recursive)
    .map((entry) => (entry.type === "commit" ? entry : { ...entry, ...link(repo, entry.type, entry.sha) }));
  return { ...link(repo, "tree", sha), tree, truncated: false };
}

export function blobJson(repo: Repository, sha: string): Json {
  const object = repo.git.object(sha);
  const { bytes } = found(object?.type === "blob" ? object : undefined);
  const content = bytes.toString("base64").replace(/.{1,60}/g, "$&\n");
  return { ...link(repo, "blob", sha), size: bytes.length, content, encoding: "base64" };
}
