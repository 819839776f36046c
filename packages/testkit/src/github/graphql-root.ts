import { GithubError, found } from "./errors.ts";
import { VIEWER_NODE, commentNode, issueNode, objectNode, refNode, repositoryNode } from "./graphql-nodes.ts";
import { type Issue, type IssueInput, type Pull, type Repository, isPull } from "./repository.ts";
import { type Access, NOT_ACCESSIBLE } from "./rest.ts";
import type { Json } from "./shapes.ts";
import type { Site } from "./site.ts";

interface CommitOnBranch {
  branch: { id?: string; repositoryNameWithOwner: string; branchName: string };
  expectedHeadOid: string;
  message: { headline: string };
  fileChanges?: { additions?: { path: string; contents: string }[]; deletions?: { path: string }[] };
}

const unresolved = (id: string): string => `Could not resolve to a node with the global id of '${id}'`;

function mutation<Input>(change: (input: Input) => Json): (args: { input: Input }, access: Access) => Json {
  return ({ input }, access) => {
    if (!access.write) throw new GithubError(403, NOT_ACCESSIBLE);
    return change(input);
  };
}

/** The fields of Query and Mutation that the stand-in has. */
export function createRoot(site: Site): Json {
  const repoOf = (id: string): Repository =>
    found(site.byId(Number(/DO(\d+)/.exec(id)?.[1])), unresolved(id));
  const repoNamed = (name: string): Repository =>
    found(site.byName(name), `Could not resolve to a Repository with the name '${name}'.`);

  function issueOf(id: string): [Repository, Issue] {
    const issue = repoOf(id).issues.get(Number(/n(\d+)$/.exec(id)?.[1]));
    return [repoOf(id), found(issue?.nodeId === id ? issue : undefined, unresolved(id))];
  }

  function pullOf(id: string): [Repository, Pull] {
    const [repo, { number }] = issueOf(id);
    return [repo, repo.pull(number)];
  }

  function refOf(id: string): [Repository, string] {
    const [repoId, ref = ""] = Buffer.from(id.slice("REF_".length), "base64url").toString().split(":");
    return [found(site.byId(Number(repoId)), unresolved(id)), ref];
  }

  function node(id: string): Json {
    if (id === VIEWER_NODE.id) return VIEWER_NODE;
    if (id.startsWith("REF_")) return found(refNode(...refOf(id)) ?? undefined, unresolved(id));
    if (/^(I|PR)_/.test(id)) return issueNode(...issueOf(id));
    const repo = repoOf(id);
    if (repo.nodeId === id) return repositoryNode(repo);
    for (const issue of repo.issues.values()) {
      const comment = [...issue.comments, ...(isPull(issue) ? issue.reviews : [])].find(
        (c) => c.nodeId === id,
      );
      if (comment) return commentNode(repo, issue, comment);
    }
    throw new GithubError(404, unresolved(id));
  }

  function edit(id: string, changes: Partial<Pick<Pull, "state" | "title" | "body" | "base">>): Json {
    const [repo, issue] = issueOf(id);
    Object.assign(
      issue,
      Object.fromEntries(Object.entries(changes).filter(([, value]) => value !== undefined)),
    );
    return { issue: issueNode(repo, issue), pullRequest: issueNode(repo, issue) };
  }

  function commitOnBranch({ branch, expectedHeadOid, message, fileChanges }: CommitOnBranch): Json {
    const [repo, ref] = branch.id
      ? refOf(branch.id)
      : [repoNamed(branch.repositoryNameWithOwner), branch.branchName];
    const name = ref.replace(/^refs\/heads\//, "");
    if (repo.tip(name) !== expectedHeadOid) {
      throw new GithubError(409, `Expected branch to point to "${expectedHeadOid}" but it did not.`);
    }
    const files: Record<string, Buffer | null> = {};
    for (const { path } of fileChanges?.deletions ?? []) files[path] = null;
    for (const { path, contents } of fileChanges?.additions ?? [])
      files[path] = Buffer.from(contents, "base64");
    const commit = repo.commit({ branch: name, files, message: message.headline });
    return { commit: objectNode(repo, commit), ref: refNode(repo, name) };
  }

  return {
    viewer: VIEWER_NODE,
    repository: ({ owner, name }: { owner: string; name: string }) =>
      repositoryNode(repoNamed(`${owner}/${name}`)),
    node: ({ id }: { id: string }) => node(id),
    // One promise each, so that an unknown id is null and the rest still answer.
    nodes: ({ ids }: { ids: string[] }) => ids.map(async (id) => node(id)),

    createIssue: mutation((input: IssueInput & { repositoryId: string }) => {
      const repo = repoOf(input.repositoryId);
      return { issue: issueNode(repo, repo.addIssue(input)) };
    }),
    closeIssue: mutation(({ issueId }: { issueId: string }) => edit(issueId, { state: "closed" })),
    addComment: mutation(({ subjectId, body }: { subjectId: string; body: string }) => {
      const [repo, issue] = issueOf(subjectId);
      return { commentEdge: { node: commentNode(repo, issue, repo.comment(issue, body)) } };
    }),
    createPullRequest: mutation(
      (input: IssueInput & Record<"repositoryId" | "baseRefName" | "headRefName", string>) => {
        const repo = repoOf(input.repositoryId);
        const pull = repo.addPull({
          ...input,
          base: input.baseRefName,
          ...site.headOf(repo, input.headRefName),
        });
        return { pullRequest: issueNode(repo, pull) };
      },
    ),
    updatePullRequest: mutation(
      (input: { pullRequestId: string; title?: string; body?: string; baseRefName?: string }) =>
        edit(input.pullRequestId, { title: input.title, body: input.body, base: input.baseRefName }),
    ),
    closePullRequest: mutation(({ pullRequestId }: { pullRequestId: string }) =>
      edit(pullRequestId, { state: "closed" }),
    ),
    addPullRequestReview: mutation((input: { pullRequestId: string; event?: string; body?: string }) => {
      const [repo, pull] = pullOf(input.pullRequestId);
      return { pullRequestReview: commentNode(repo, pull, repo.review(pull, input.event, input.body)) };
    }),
    mergePullRequest: mutation(
      (input: { pullRequestId: string; expectedHeadOid?: string; mergeMethod?: string }) => {
        const [repo, pull] = pullOf(input.pullRequestId);
        repo.merge(pull, { sha: input.expectedHeadOid, method: input.mergeMethod?.toLowerCase() });
        return { pullRequest: issueNode(repo, pull) };
      },
    ),
    createRef: mutation(({ repositoryId, name, oid }: Record<"repositoryId" | "name" | "oid", string>) => {
      repoOf(repositoryId).createRef(name, oid);
      return { ref: refNode(repoOf(repositoryId), name) };
    }),
    updateRef: mutation(({ refId, oid, force }: { refId: string; oid: string; force?: boolean }) => {
      const [repo, ref] = refOf(refId);
      repo.updateRef(ref, oid, force);
      return { ref: refNode(repo, ref) };
    }),
    deleteRef: mutation(({ refId }: { refId: string }) => {
      const [repo, ref] = refOf(refId);
      repo.deleteRef(ref);
      return {};
    }),
    createCommitOnBranch: mutation(commitOnBranch),
  };
}
