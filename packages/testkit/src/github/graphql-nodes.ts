import { GithubError, found } from "./errors.ts";
import { parseObject } from "./git.ts";
import { type Comment, type Issue, type Pull, type Repository, isPull } from "./repository.ts";
import { type Access, NOT_ACCESSIBLE } from "./rest.ts";
import { type Json, VIEWER, issueUrl, webUrl } from "./shapes.ts";

// graphql-js calls a property that is a function with the field's arguments and the caller's access.

export const VIEWER_NODE = { __typename: "User", id: VIEWER.node_id, login: VIEWER.login };
const EPOCH = "2026-01-01T00:00:00Z";

function connection(nodes: readonly unknown[]): Json {
  const pageInfo = { hasNextPage: false, hasPreviousPage: false };
  return { nodes, edges: nodes.map((node) => ({ node, cursor: "" })), totalCount: nodes.length, pageInfo };
}

function needsContents<Args>(resolve: (args: Args) => unknown): (args: Args, access: Access) => unknown {
  return (args, access) => {
    if (!access.contents) throw new GithubError(403, NOT_ACCESSIBLE);
    return resolve(args);
  };
}

function ownerNode({ owner }: Repository): Json {
  return { __typename: "Organization", id: `O_${owner}`, login: owner };
}

export function objectNode(repo: Repository, oid: string | undefined): Json | null {
  const object = oid && repo.git.object(oid);
  if (!object) return null;
  const shared = { id: `O_${oid}`, oid, repository: () => repositoryNode(repo) };
  if (object.type === "blob") {
    return {
      ...shared,
      __typename: "Blob",
      byteSize: object.bytes.length,
      text: () => object.bytes.toString(),
    };
  }
  const entryNode = (entry: { path: string; mode: string; type: string; sha: string }): Json => ({
    ...entry,
    name: entry.path.split("/").at(-1),
    mode: parseInt(entry.mode, 8),
    oid: entry.sha,
    object: () => objectNode(repo, entry.sha),
  });
  if (object.type === "tree")
    return { ...shared, __typename: "Tree", entries: () => repo.git.tree(oid).map(entryNode) };
  const { values, message } = parseObject(object);
  if (object.type === "tag") {
    return { ...shared, __typename: "Tag", message, target: () => objectNode(repo, values("object")[0]) };
  }
  return {
    ...shared,
    __typename: "Commit",
    message,
    messageHeadline: message.split("\n")[0],
    tree: () => objectNode(repo, values("tree")[0]),
    parents: () => connection(values("parent").map((parent) => objectNode(repo, parent))),
    file: ({ path }: { path: string }) =>
      entryNode(found(repo.git.entry(oid, path), `Could not resolve file for path '${path}'.`)),
  };
}

/** `main`, `main:` (its tree) or `main:path`. */
function resolveExpression(repo: Repository, expression: string): string | undefined {
  const [name = "", path] = expression.split(":");
  if (path === undefined) return repo.git.resolve(name);
  const tree = repo.git.peel(name, "tree");
  return tree && path ? repo.git.entry(tree, path)?.sha : tree;
}

export function refNode(repo: Repository, name: string): Json | null {
  const ref = ["", "refs/heads/", "refs/tags/"]
    .map((prefix) => prefix + name)
    .find((full) => repo.git.ref(full));
  if (!ref) return null;
  const prefix = `${ref.split("/", 2).join("/")}/`;
  return {
    __typename: "Ref",
    id: repo.refNodeId(ref),
    prefix,
    name: ref.slice(prefix.length),
    repository: () => repositoryNode(repo),
    target: needsContents(() => objectNode(repo, repo.git.ref(ref))),
  };
}

export function commentNode(repo: Repository, issue: Issue, { id, nodeId, body }: Comment): Json {
  return {
    __typename: issue.comments.some((comment) => comment.id === id) ? "IssueComment" : "PullRequestReview",
    id: nodeId,
    body,
    author: VIEWER_NODE,
    url: `${issueUrl(repo, issue)}#issuecomment-${id}`,
    repository: () => repositoryNode(repo),
    issue: () => issueFields(repo, issue),
    pullRequest: () => (isPull(issue) ? issueNode(repo, issue) : null),
  };
}

const stateOf = (issue: Issue): string =>
  isPull(issue) && issue.mergeCommit ? "MERGED" : issue.state.toUpperCase();

function issueFields(repo: Repository, issue: Issue): Json {
  return {
    __typename: "Issue",
    id: issue.nodeId,
    number: issue.number,
    title: issue.title,
    body: issue.body,
    state: stateOf(issue),
    closed: issue.state === "closed",
    url: issueUrl(repo, issue),
    author: VIEWER_NODE,
    createdAt: EPOCH,
    updatedAt: EPOCH,
    labels: connection([]),
    assignees: connection([]),
    repository: () => repositoryNode(repo),
    comments: () => connection(issue.comments.map((comment) => commentNode(repo, issue, comment))),
  };
}

export function issueNode(repo: Repository, issue: Issue): Json {
  if (!isPull(issue)) return issueFields(repo, issue);
  return {
    ...issueFields(repo, issue),
    __typename: "PullRequest",
    isDraft: issue.draft,
    merged: issue.mergeCommit !== null,
    mergeable: "MERGEABLE",
    mergeStateStatus: "CLEAN",
    isInMergeQueue: false,
    isMergeQueueEnabled: false,
    isCrossRepository: issue.headRepo !== repo,
    baseRefName: issue.base,
    baseRefOid: () => repo.tip(issue.base),
    headRefName: issue.head,
    headRefOid: () => repo.headOf(issue),
    baseRepository: () => repositoryNode(repo),
    headRepository: () => repositoryNode(issue.headRepo),
    headRepositoryOwner: ownerNode(issue.headRepo),
    commits: () => connection([{ commit: objectNode(repo, repo.headOf(issue)) }]),
  };
}

export function repositoryNode(repo: Repository): Json {
  const list = (issues: Issue[], states?: string[]): Json =>
    connection(
      issues.filter((each) => states?.includes(stateOf(each)) ?? true).map((each) => issueNode(repo, each)),
    );
  const byNumber = ({ number }: { number: number }): Json =>
    issueNode(
      repo,
      found(repo.issues.get(number), `Could not resolve to an item with the number of ${number}.`),
    );
  return {
    __typename: "Repository",
    id: repo.nodeId,
    databaseId: repo.id,
    name: repo.name.slice(repo.owner.length + 1),
    nameWithOwner: repo.name,
    owner: ownerNode(repo),
    url: webUrl(repo),
    sshUrl: `git@github.com:${repo.name}.git`,
    isPrivate: repo.settings["private"],
    isFork: repo.parent !== undefined,
    parent: () => repo.parent && repositoryNode(repo.parent),
    viewerPermission: "WRITE",
    hasIssuesEnabled: true,
    hasWikiEnabled: false,
    mergeCommitAllowed: true,
    rebaseMergeAllowed: true,
    squashMergeAllowed: true,
    labels: connection([]),
    defaultBranchRef: () => refNode(repo, `refs/heads/${repo.defaultBranch}`),
    ref: needsContents(({ qualifiedName }: { qualifiedName: string }) => refNode(repo, qualifiedName)),
    refs: needsContents(({ refPrefix }: { refPrefix: string }) =>
      connection(repo.git.refs(refPrefix).map((ref) => refNode(repo, ref))),
    ),
    object: needsContents(({ oid, expression = "" }: { oid?: string; expression?: string }) =>
      objectNode(repo, oid ?? resolveExpression(repo, expression)),
    ),
    issue: byNumber,
    pullRequest: byNumber,
    issueOrPullRequest: byNumber,
    issues: ({ states }: { states?: string[] }) =>
      list(
        [...repo.issues.values()].filter((issue) => !isPull(issue)),
        states,
      ),
    pullRequests: ({ states, headRefName }: { states?: string[]; headRefName?: string }) =>
      list(
        repo.pulls.filter((pull: Pull) => !headRefName || pull.head === headRefName),
        states,
      ),
  };
}
