import { expect, test } from "vitest";
import { A, B, effectOf, factsWith, graphql, KNOWN, mutation, push, rest, ZERO } from "../../test/helpers.ts";
import { classify } from "../index.ts";

const update = (name, afterOid, more = {}) =>
  mutation("updateRefs", { repositoryId: "R", refUpdates: [{ name, afterOid, ...more }] });
const commit = (branch, path) =>
  mutation("createCommitOnBranch", { branch, fileChanges: { additions: [{ path, contents: "aGk=" }] } });
const named = (branchName) => ({ repositoryNameWithOwner: "acme/web", branchName });

test.each([
  [
    "high_stakes",
    rest("PUT /pulls/42/merge"),
    ...["mergePullRequest", "enablePullRequestAutoMerge", "enqueuePullRequest"].map((name) =>
      mutation(name, { pullRequestId: "PR" }),
    ),
  ],
  [
    "warning",
    rest("POST /issues/1/comments", { body: "Hi" }),
    mutation("addComment", { subjectId: "I", body: "Hi" }),
  ],
  [
    "review",
    rest("POST /pulls", { base: "main" }),
    mutation("createPullRequest", { repositoryId: "R", baseRefName: "main" }),
  ],
  [
    "review",
    rest("PATCH /pulls/42", { state: "closed" }),
    mutation("closePullRequest", { pullRequestId: "PR" }),
  ],
  [
    "warning",
    rest("PATCH /issues/1", { assignees: [] }),
    mutation("updateIssue", { id: "I", assigneeIds: [] }),
  ],
  [
    "review",
    rest("POST /pulls/42/reviews/5/events", { event: "APPROVE" }),
    mutation("submitPullRequestReview", { pullRequestReviewId: "REVIEW", event: "APPROVE" }),
  ],
  [
    "warning",
    rest("POST /git/refs", { ref: "refs/heads/feat", sha: B }),
    mutation("createRef", { repositoryId: "R", name: "refs/heads/feat", oid: B }),
    mutation("createLinkedBranch", { issueId: "I", name: "feat", oid: B }),
    update("refs/heads/feat", B, { beforeOid: ZERO }),
    push(`${ZERO} ${B} refs/heads/feat`),
  ],
  [
    "warning",
    rest("PATCH /git/refs/heads/feat", { sha: B }),
    mutation("updateRef", { refId: "FEAT", oid: B }),
    update("refs/heads/feat", B),
    push(`${A} ${B} refs/heads/feat`),
  ],
  [
    "review",
    rest("PATCH /git/refs/heads/main", { sha: B }),
    mutation("updateRef", { refId: "MAIN", oid: B }),
    push(`${A} ${B} refs/heads/main`),
  ],
  [
    "high_stakes",
    rest("PATCH /git/refs/heads/main", { sha: B, force: true }),
    update("refs/heads/main", B, { force: true }),
  ],
  [
    "review",
    rest("DELETE /git/refs/heads/feat"),
    mutation("deleteRef", { refId: "FEAT" }),
    update("refs/heads/feat", ZERO),
    push(`${A} ${ZERO} refs/heads/feat`),
  ],
  [
    "high_stakes",
    rest("DELETE /git/refs/heads/main"),
    mutation("deleteRef", { refId: "MAIN" }),
    push(`${A} ${ZERO} refs/heads/main`),
  ],
  ["review", rest("POST /git/refs", { ref: "refs/tags/v1", sha: B }), push(`${ZERO} ${B} refs/tags/v1`)],
  [
    "warning",
    rest("PUT /contents/a", { branch: "feat" }),
    commit(named("feat"), "a"),
    commit({ id: "FEAT" }, "/a"),
  ],
  [
    "review",
    rest("PUT /contents/.github/a", { branch: "feat" }),
    commit(named("refs/heads/feat"), ".github/a"),
  ],
  [
    "high_stakes",
    rest("POST /merges", { base: "main", head: "feat" }),
    mutation("mergeBranch", { repositoryId: "R", base: "main", head: "feat" }),
  ],
  ["high_stakes", rest("POST /deployments", { ref: "release/1" })],
  [
    "review",
    rest("POST /deployments", { ref: "main" }),
    mutation("createDeployment", { repositoryId: "R", refId: "MAIN" }),
  ],
  ["high_stakes", rest("PATCH", { archived: true }), mutation("archiveRepository", { repositoryId: "R" })],
] as [string, ...object[]][])("one effect is %s by every route: %j", (tier, first, ...others) => {
  const { operation, kind, resource, scope } = effectOf(first, KNOWN);
  for (const input of [first, ...others]) {
    const effect = effectOf(input, KNOWN);
    expect([effect.operation, effect.kind, effect.resource, effect.scope, effect.tier]).toEqual([
      operation,
      kind,
      resource,
      scope,
      tier,
    ]);
  }
});

test("a merge by node id reads as it does by REST, and keeps its GraphQL names", () => {
  const input = { pullRequestId: "PR", mergeMethod: "SQUASH" };
  expect(effectOf(mutation("mergePullRequest", input), KNOWN)).toMatchObject({
    summary: "Merge PR #42 'Fix login' into main in acme/web",
    aliases: ["github.graphql.mergePullRequest"],
    link: "https://github.com/acme/web/pull/42",
    fields: { input, merge_method: "squash", operation_type: "mutation", root_fields: "mergePullRequest" },
  });
});

test("labels go by name", () => {
  const effect = effectOf(mutation("addLabelsToLabelable", { labelableId: "I", labelIds: ["BUG"] }), KNOWN);
  expect(effect).toMatchObject({ summary: "Add labels bug to #1 in acme/web", fields: { labels: ["bug"] } });
});

test("a variable counts as a field only where it is used, and never poses as an input", () => {
  const query =
    'mutation($t: String, $draft: Boolean) { createPullRequest(input: {repositoryId: "R", title: $t, maintainerCanModify: $draft}) { x } }';
  const { fields } = effectOf(graphql(query, { t: "Fix", draft: true, unused: 1, input: { draft: true } }));
  expect(Object.keys(fields).sort()).toEqual([
    "input",
    "maintainer_can_modify",
    "node_id",
    "operation_type",
    "root_fields",
    "t",
    "title",
  ]);
  expect(fields["input"]).not.toHaveProperty("draft");
});

test("a thing that is named in two ways is not taken for the harmless one", () => {
  const review = mutation("submitPullRequestReview", {
    pullRequestId: "PR",
    pullRequestReviewId: "ELSEWHERE",
    event: "COMMENT",
  });
  expect(effectOf(review, { ...KNOWN, repositories: ["acme/*"] })).toMatchObject({
    tier: "review",
    scope: { repo: null },
  });
  expect(effectOf(commit({ id: "MAIN", ...named("feat") }, "a"), KNOWN).tier).toBe("review");
});

test("each root field of a batch is an effect, and the riskiest leads", () => {
  const body = [
    { query: "{ viewer { id } }" },
    {
      query:
        'mutation { a: addComment(input: {subjectId: "I"}) { x } #\rb: deleteIssue(input: {issueId: "I"}) { x } }',
    },
  ];
  const action = classify({ ...graphql(""), body }, KNOWN);
  expect(action.effects.map(({ tier }) => tier)).toEqual(["safe", "warning", "high_stakes"]);
  expect(action.summary).toBe("Delete issue #1 'Bug' in acme/web");
});

test("past the limit on effects nothing passes, nothing is looked up, and nothing is left out", () => {
  const comments = (length) =>
    graphql(
      `mutation { ${Array.from({ length }, (_, n) => `c${n}: addComment(input: {subjectId: "I${n}"}) { x }`).join(" ")} }`,
    );
  expect(classify(comments(100)).tier).toBe("warning");
  const { effects, needs } = classify(comments(101));
  expect([effects.length, needs, effects.every(({ floor }) => floor === "review")]).toEqual([101, [], true]);
});

test("updating a pull request's branch is a write to its head", () => {
  const tierOf = (updateMethod, pull = {}) => {
    const facts = factsWith({ node: { ...KNOWN.facts.get({ type: "node", id: "PR" }), ...pull } });
    return effectOf(mutation("updatePullRequestBranch", { pullRequestId: "PR", updateMethod }), { facts })
      .tier;
  };
  expect([
    tierOf("MERGE"),
    tierOf("REBASE"),
    tierOf("MERGE", { head: "production" }),
    tierOf("MERGE", { headRepo: "x/web" }),
  ]).toEqual(["warning", "review", "high_stakes", "high_stakes"]);
});

test.each(["mutation {", `{${"a{".repeat(10_000)}`])(
  "a document that cannot be read may hold anything",
  (query) => {
    expect(effectOf(graphql(query))).toMatchObject({
      kind: "unknown",
      tier: "high_stakes",
      floor: "review",
      fieldsComplete: false,
    });
  },
);
