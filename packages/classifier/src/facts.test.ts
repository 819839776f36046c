import * as fc from "fast-check";
import { expect, test } from "vitest";
import {
  A,
  B,
  effectOf,
  factsWith,
  graphql,
  KNOWN,
  MAIN,
  mutation,
  NO_ACCESS,
  NO_TOKEN,
  PULL,
  push,
  rangeOf,
  rest,
  ZERO,
} from "../test/helpers.ts";
import { classify, isAbove } from "./index.ts";

const FAILED = { unknown: "GitHub did not answer." };
const createRef = rest("POST /git/refs", { ref: "refs/heads/feat", sha: A });
const commit = rest("PUT /contents/a", { branch: "feat" });
const comment = mutation("addComment", { subjectId: "I", body: "Hi" });
const pushTo = (branch, from = A) => push(`${from} ${B} refs/heads/${branch}`);
const given = (answers) => ({ facts: factsWith(answers) });
const report = (history, changesDotGithub: unknown = false) =>
  given({ push: { history, changesDotGithub, subjects: [] } });
const LISTED = { repositories: ["Acme/*"] };

test.each([
  ["a comment by id", comment, {}, "warning warning warning"],
  ["a comment by id, with no token", comment, NO_TOKEN, "warning warning warning"],
  ["an id that may be in a listed repository", comment, LISTED, "warning review review"],
  ["an id that stays unresolved", comment, { ...LISTED, ...NO_TOKEN }, "review review review"],
  ["an id in a listed repository", comment, { ...LISTED, ...KNOWN }, "warning warning warning"],
  ["a repository id", rest("POST ~/repositories/1/issues/1/comments"), LISTED, "warning review review"],
  ["a gist, which is in no repository", rest("POST ~/gists/1/comments"), LISTED, "review review review"],
  ["a merge", rest("PUT /pulls/42/merge"), {}, "high_stakes high_stakes high_stakes"],
  ["a commit before the default branch is known", commit, {}, "warning review review"],
  ["a commit with no token", commit, NO_TOKEN, "review review review"],
  [
    "a commit with a configured default",
    commit,
    { ...NO_TOKEN, defaultBranches: { "ACME/web": "main" } },
    "warning warning warning",
  ],
  [
    "a commit where the config is stale",
    commit,
    { ...MAIN, ...given({ repository: { defaultBranch: "feat" } }) },
    "review review review",
  ],
  [
    "a branch delete with no token",
    rest("DELETE /git/refs/heads/feat"),
    NO_TOKEN,
    "high_stakes high_stakes high_stakes",
  ],
  ["a new branch before the guard", createRef, given({ refMove: undefined }), "warning warning review"],
  [
    "a new branch that changes .github",
    createRef,
    given({ refMove: { changesDotGithub: true } }),
    "review review review",
  ],
  ["a new branch whose guard failed", createRef, given({ refMove: FAILED }), "review review review"],
  ["a new branch without access", createRef, given({ refMove: NO_ACCESS }), "warning warning warning"],
  ["a commit object before access is known", rest("POST /git/commits", {}), {}, "warning warning review"],
  ["a commit object without access", rest("POST /git/commits", {}), NO_TOKEN, "review review review"],
  ["a push before its report", pushTo("feat"), given({ push: undefined }), "warning review review"],
  ["a push with no token", pushTo("feat"), NO_TOKEN, "review review review"],
  ["a rewrite", pushTo("feat"), report("rewrite"), "review review review"],
  ["a push that changes .github", pushTo("feat"), report("fast-forward", true), "review review review"],
  [
    "a push whose trees cannot be read",
    pushTo("feat"),
    report("fast-forward", NO_ACCESS),
    "review review review",
  ],
  ["a push to main before its report", pushTo("main"), {}, "review high_stakes high_stakes"],
  ["a rewrite of main", pushTo("main"), report("rewrite"), "high_stakes high_stakes high_stakes"],
  ["a new release branch", pushTo("release/1", ZERO), report("create"), "review review review"],
  [
    "a new release branch with no token",
    pushTo("release/1", ZERO),
    NO_TOKEN,
    "high_stakes high_stakes high_stakes",
  ],
])("%s", (_name, input, options, range) => {
  expect(rangeOf(input, options)).toBe(range);
});

test("a missing fact is a need, and an unknown one is a note", () => {
  expect(classify(createRef).needs).toEqual([
    { site: "github.com", type: "repository", repo: "acme/web" },
    { site: "github.com", type: "refMove", repo: "acme/web", branch: "feat", to: A },
  ]);
  const { needs, effects } = classify(createRef, NO_TOKEN);
  expect(needs).toEqual([]);
  expect(effects[0]!.notes.join()).toContain("No token.");
});

test("a push lists its commits", () => {
  expect(effectOf(pushTo("feat"), KNOWN)).toMatchObject({
    summary: "Push 1 commit to branch feat in acme/web",
    fields: { ref: "refs/heads/feat", history: "fast-forward", force: false, commits: ["Fix login"] },
  });
});

test("whatever the missing facts turn out to be, the tier stays between the best and the worst case", async () => {
  const repository = (defaultBranch) => ({ type: "repository", repo: "acme/web", defaultBranch });
  const answer = (...values) => fc.constantFrom(...values, FAILED, NO_ACCESS);
  const world = fc.record({
    repository: answer(repository("main"), repository("feat"), repository("production")),
    repositoryId: answer(repository("main"), repository("feat")),
    pull: answer(PULL, { ...PULL, head: "main" }),
    node: answer(
      repository("main"),
      { type: "pull", ...PULL },
      ...["heads/feat", "heads/main", "tags/v1"].map((ref) => ({
        type: "ref",
        repo: "acme/web",
        ref: `refs/${ref}`,
      })),
    ),
    contentsAccess: answer({ readable: true }),
    refMove: answer({ changesDotGithub: true }, { changesDotGithub: false }),
    push: fc.record({
      history: answer("fast-forward", "rewrite"),
      changesDotGithub: answer(true, false),
      subjects: fc.constant([]),
    }),
  });
  const inputs = fc.constantFrom(
    createRef,
    commit,
    comment,
    pushTo("feat"),
    pushTo("main"),
    rest("POST ~/repositories/1/merges", { base: "feat", head: "x" }),
    rest("POST ~/repositories/1/git/commits", {}),
    rest("PUT /pulls/42/update-branch"),
    rest("POST /deployments", { ref: "production" }),
    rest("POST /branches/feat/rename", { new_name: "x" }),
    mutation("updateRef", { refId: "X", oid: A }),
    mutation("deleteRef", { refId: "X" }),
    mutation("createDeployment", { repositoryId: "R", refId: "X" }),
  );
  const types = fc.subarray([
    "repository",
    "repositoryId",
    "pull",
    "node",
    "contentsAccess",
    "refMove",
    "push",
  ]);
  await fc.assert(
    fc.property(
      inputs,
      world,
      types,
      fc.constantFrom({}, MAIN, LISTED),
      (input, answers, missing, options) => {
        const early = effectOf(input, {
          ...options,
          facts: { get: ({ type }) => (missing.includes(type) ? undefined : answers[type]) },
        });
        const late = effectOf(input, { ...options, facts: { get: ({ type }) => answers[type] } });
        expect([late.bestCase, late.worstCase]).toEqual([late.tier, late.tier]);
        expect(isAbove(early.bestCase, late.tier) || isAbove(late.tier, early.worstCase)).toBe(false);
      },
    ),
    { seed: 1, numRuns: 3000 },
  );
});

test("a new base makes the cached pull request stale, and a new title does not", () => {
  const edits = [{ base: "other" }, { title: "Other" }];
  expect(edits.map((body) => effectOf(rest("PATCH /pulls/42", body)).changesRepository)).toEqual([
    true,
    undefined,
  ]);
});

test("the guard is told of a merge", () => {
  const { needs } = classify(rest("POST /merges", { base: "feat", head: A }), { defaultBranch: "main" });
  expect(needs).toContainEqual(expect.objectContaining({ type: "refMove", merges: true }));
});

test("a merge passes alone, but not beside a mutation that could move its branches after the check", () => {
  const move = `updateRef(input: { refId: "FEAT", oid: "${A}" }) { clientMutationId }`;
  const merge = 'mergeBranch(input: { repositoryId: "R", base: "x", head: "feat" }) { clientMutationId }';
  const tiers = [merge, `${move} ${merge}`].map(
    (steps) => classify(graphql(`mutation { ${steps} }`), KNOWN).tier,
  );
  expect(tiers).toEqual(["warning", "review"]);
});
