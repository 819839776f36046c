import { expect, test } from "vitest";
import { effectOf, mutation, rest } from "../../test/helpers.ts";

const TOKEN = `ghp_${"a1".repeat(18)}`;
const tierOf = (body, options = {}) => effectOf(rest("POST /issues/1/comments", { body }), options).tier;

test.each([
  "/lgtm",
  "Done.\r  /deploy prod",
  "\u200b/Approve.",
  "/ok-to-test",
  "@Mergifyio refresh",
  "so @dependabot rebase",
  "bors r+",
  "bors: merge",
  "atlantis apply -p x",
  ".deploy",
  TOKEN,
  "openshell:resolve:env:KEY",
])("%j needs a person", (body) => expect(tierOf(body)).toBe("review"));

test.each([
  "/src/a.ts is wrong",
  "/README.md too",
  "and/or",
  "// a comment",
  "Atlantis is down",
  "Dependabot update looks fine",
  "Thanks to @dependabot for this",
  "@borsalino hi",
  "run it with /usr/bin/env",
])("%j passes", (body) => expect(tierOf(body)).toBe("warning"));

test("a configured pattern matches a line", () => {
  const options = { botCommands: ["^!ship$"] };
  const tiers = ["ok\r\n!ship\r\nthanks", "no !ship", "x".repeat(300_000)].map((body) =>
    tierOf(body, options),
  );
  expect(tiers).toEqual(["review", "warning", "review"]);
});

test.each(["/deploy", TOKEN])("every text that could pass is checked for %s", (body) => {
  const inputs = [
    rest("PATCH /issues/comments/5", { body }),
    rest("POST /issues/1/comments", { body: [body] }),
    rest(`POST /issues/1/comments?body=${body}`),
    rest("POST /pulls/42/reviews", { event: "COMMENT", comments: [{ path: "a", body }] }),
    rest("PUT /pulls/42/reviews/5", { body }),
    rest("POST /commits/abc/comments", { body }),
    mutation("addPullRequestReview", { pullRequestId: "PR", threads: [{ body }] }),
    mutation("addDiscussionComment", { discussionId: "D", body }),
    mutation("updatePullRequestReviewComment", { pullRequestReviewCommentId: "C", body }),
  ];
  expect(inputs.map((input) => effectOf(input).tier)).toEqual(inputs.map(() => "review"));
});
