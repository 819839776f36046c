import type { GithubNode } from "@oked-openshell/classifier";
import * as z from "zod";
import type { Ask } from "./api.ts";
import { Failure } from "./failure.ts";
import { nodeId } from "./names.ts";

/** GitHub's limit for one `nodes` field. */
const MAX_IDS_PER_CALL = 100;

const IN_REPOSITORY = "repository { nameWithOwner }";
const CORE_TYPES = `
  ... on Repository { nameWithOwner defaultBranchRef { name } }
  ... on PullRequest {
    number title baseRefName headRefName headRefOid headRepository { nameWithOwner } ${IN_REPOSITORY}
  }
  ... on Issue { number title ${IN_REPOSITORY} }
  ... on Ref { prefix name ${IN_REPOSITORY} }`;
// Teams, organizations and projects are left out: a field that needs another scope fails a whole query.
const OTHER_TYPES = `
  ... on Discussion { number title ${IN_REPOSITORY} }
  ... on DiscussionComment { discussion { number ${IN_REPOSITORY} } }
  ... on IssueComment { issue { number } ${IN_REPOSITORY} }
  ... on PullRequestReview { pullRequest { number } ${IN_REPOSITORY} }
  ... on PullRequestReviewComment { pullRequest { number } ${IN_REPOSITORY} }
  ... on PullRequestReviewThread { pullRequest { number } ${IN_REPOSITORY} }
  ... on CommitComment { ${IN_REPOSITORY} }
  ... on Commit { ${IN_REPOSITORY} }
  ... on Label { name ${IN_REPOSITORY} }
  ... on Milestone { title ${IN_REPOSITORY} }
  ... on Release { tagName ${IN_REPOSITORY} }
  ... on BranchProtectionRule { pattern ruleRepository: ${IN_REPOSITORY} }
  ... on User { login }
  ... on Bot { login }`;

const text = z.string();
const repository = z.object({ nameWithOwner: text }).transform((found) => found.nameWithOwner);
const numbered = z.object({ number: z.int(), repository: repository.optional() });
const titled = z.object({ number: z.int(), title: text, repository });

const repositoryNode = z
  .object({ nameWithOwner: text, defaultBranchRef: z.object({ name: text }).nullable() })
  .transform(({ nameWithOwner: repo, defaultBranchRef }): GithubNode =>
    defaultBranchRef
      ? { type: "repository", repo, defaultBranch: defaultBranchRef.name }
      : { type: "other", repo },
  );
const pullNode = titled
  .extend({ baseRefName: text, headRefName: text, headRefOid: text, headRepository: repository.nullish() })
  .transform((pull): GithubNode => ({
    type: "pull",
    repo: pull.repository,
    number: pull.number,
    title: pull.title,
    base: pull.baseRefName,
    head: pull.headRefName,
    headRepo: pull.headRepository ?? null,
    headCommit: pull.headRefOid,
  }));
const refNode = z
  .object({ prefix: text, name: text, repository })
  .transform((ref): GithubNode => ({ type: "ref", repo: ref.repository, ref: ref.prefix + ref.name }));
const otherNode = z
  .object({
    repository: repository.nullish(),
    ruleRepository: repository.nullish(),
    issue: numbered.nullish(),
    pullRequest: numbered.nullish(),
    discussion: numbered.nullish(),
    name: text.nullish(),
    title: text.nullish(),
    tagName: text.nullish(),
    pattern: text.nullish(),
    login: text.nullish(),
  })
  .transform((node): GithubNode => {
    const repo = node.repository ?? node.ruleRepository ?? node.discussion?.repository;
    const number = (node.issue ?? node.pullRequest ?? node.discussion)?.number;
    const name = node.name ?? node.title ?? node.tagName ?? node.pattern ?? node.login;
    return { type: "other", ...(repo && { repo }), ...(number && { number }), ...(name && { name }) };
  });

function titledNode(type: "issue" | "discussion"): z.ZodType<GithubNode> {
  return titled.transform(({ repository: repo, number, title }) => ({ type, repo, number, title }));
}

const NODE_SCHEMAS = new Map<string, z.ZodType<GithubNode>>([
  ["Repository", repositoryNode],
  ["PullRequest", pullNode],
  ["Issue", titledNode("issue")],
  ["Discussion", titledNode("discussion")],
  ["Ref", refNode],
]);

const replySchema = z.object({
  data: z.object({ nodes: z.array(z.looseObject({ __typename: text }).nullable()) }).nullish(),
  errors: z.array(z.object({ type: text.optional(), path: z.array(z.unknown()).nullish() })).default([]),
});
type Reply = z.infer<typeof replySchema>;

async function fetchNodes(ask: Ask, ids: readonly string[]): Promise<Reply> {
  const query = (types: string): Promise<Reply> => {
    const text = `query Nodes($ids: [ID!]!) { nodes(ids: $ids) { __typename ${types} } }`;
    return ask({
      kind: "node",
      repo: null,
      target: { query: text, variables: { ids } },
      schema: replySchema,
    });
  };
  const reply = await query(CORE_TYPES + OTHER_TYPES);
  // An older server, or a token with few scopes, refuses the whole query over one of the rarer types.
  return reply.data ? reply : query(CORE_TYPES);
}

/** Answers are matched by position: GitHub may spell an id in a newer format than it was asked in. */
function nodeAt({ data, errors }: Reply, index: number): GithubNode {
  const found = data?.nodes[index];
  const node = found && (NODE_SCHEMAS.get(found.__typename) ?? otherNode).safeParse(found).data;
  if (node) return node;
  if (errors.some(({ type, path }) => type === "FORBIDDEN" && path?.[1] === index)) {
    throw new Failure("The read token lacks the permission to read what this id names.", { noAccess: true });
  }
  throw new Failure("GitHub does not know this id, or hides it from the read token.");
}

/** Resolves node ids. Those that are asked for in one go share a call. */
export function createNodeFetcher(ask: Ask): (id: string) => Promise<GithubNode> {
  let batch: { readonly ids: string[]; readonly reply: Promise<Reply> } | undefined;

  return async (id) => {
    const checkedId = nodeId(id);
    if (!batch || batch.ids.length === MAX_IDS_PER_CALL) {
      const ids: string[] = [];
      const reply = Promise.resolve().then(() => {
        batch = undefined;
        return fetchNodes(ask, ids);
      });
      batch = { ids, reply };
    }
    const index = batch.ids.push(checkedId) - 1;
    return nodeAt(await batch.reply, index);
  };
}
