import { Octokit } from "@octokit/rest";
import { GENERATIONS } from "@oked-openshell/testkit/supervisor";
import { findTool } from "@oked-openshell/testkit/tools";
import { describe, expect, test } from "vitest";
import { openPull, sh, unasked, useStack, withYes } from "./agent/stack.ts";

const web = { owner: "acme", repo: "web" };
const silent = { debug() {}, info() {}, warn() {}, error() {} };

describe.each(GENERATIONS)("on the %s hook", (generation) => {
  const stack = useStack({ generation });
  const octokit = () =>
    new Octokit({
      auth: stack.supervisor.env.GITHUB_TOKEN,
      request: { fetch: stack.supervisor.fetch },
      log: silent,
    });

  test("negotiation chooses that hook", () => expect(stack.supervisor.generation).toBe(generation));

  describe.skipIf(!findTool("gh"))("gh", () => {
    const gh = (line: string) => () => stack.supervisor.run("sh", ["-c", `gh ${line} -R acme/web`]);

    test("creates, comments on, reviews and merges a pull request", async () => {
      const repo = stack.github.repo();
      repo.commit({ branch: "docs", files: { "docs.md": "Docs\n" } });
      const created = await withYes(stack, gh("pr create --title Docs --body Text --head docs"));
      expect(created.card).toMatchObject({
        tier: "review",
        description: "Open PR 'Docs' from docs into main in acme/web",
      });
      const pull = repo.pulls.at(-1)!;
      expect(created.result.stdout).toContain(`/pull/${pull.number}`);

      await unasked(stack, gh(`pr comment ${pull.number} --body Nice`));
      expect((await withYes(stack, gh(`pr review ${pull.number} --approve`))).card.tier).toBe("review");
      const { card } = await withYes(stack, gh(`pr merge ${pull.number} --squash`));
      expect(card).toMatchObject({
        tier: "high_stakes",
        description: `Merge PR #${pull.number} 'Docs' into main in acme/web`,
      });
      expect(pull).toMatchObject({
        comments: [{ body: "Nice" }],
        reviews: [{ event: "APPROVE" }],
        mergeCommit: repo.tip("main"),
      });
    });

    test("does not merge a head that moved after the yes", async () => {
      const pull = openPull(stack, "moved-gh");
      const moveHead = () => stack.github.repo().moveHead(pull.number);
      const { result } = await withYes(stack, gh(`pr merge ${pull.number} --squash`), moveHead);
      expect([result.stderr, pull.mergeCommit]).toEqual([expect.stringContaining("was modified"), null]);
    });
  });

  describe("Octokit", () => {
    test("creates, comments on, reviews and merges a pull request", async () => {
      const { pulls, issues } = octokit();
      const repo = stack.github.repo();
      repo.commit({ branch: "api", files: { "api.md": "API\n" } });
      const created = await withYes(stack, () =>
        pulls.create({ ...web, title: "API", head: "api", base: "main" }),
      );
      const pull_number = created.result.data.number;

      await unasked(stack, () => issues.createComment({ ...web, issue_number: pull_number, body: "Nice" }));
      await unasked(stack, () => pulls.createReview({ ...web, pull_number, event: "COMMENT", body: "Hm" }));
      const reviewed = await withYes(stack, () =>
        pulls.createReview({ ...web, pull_number, event: "APPROVE" }),
      );
      const merged = await withYes(stack, () => pulls.merge({ ...web, pull_number }));
      expect([created, reviewed, merged].map(({ card }) => card.tier)).toEqual([
        "review",
        "review",
        "high_stakes",
      ]);
      expect(merged.result.data.sha).toBe(repo.tip("main"));
    });

    test("does not merge a head that moved after the yes", async () => {
      const pull = openPull(stack, "moved-octokit");
      const merge = () => octokit().pulls.merge({ ...web, pull_number: pull.number });
      const merging = withYes(stack, merge, () => stack.github.repo().moveHead(pull.number));
      await expect(merging).rejects.toMatchObject({ status: 409 });
      expect(pull.mergeCommit).toBeNull();
    });
  });

  test("the redirect after a rename is the same operation, and its card names the repository", async () => {
    const repo = stack.github.addRepo("acme/old");
    const { number } = openPull(stack, "renamed", repo);
    stack.github.rename("acme/old", "acme/new");
    const merge = (url: string) => () =>
      sh(
        stack,
        `curl -sS -XPUT -d {} -o /dev/null -w '%{http_code} %{redirect_url}' -H "Authorization: Bearer $GH_TOKEN" ${url}`,
      );

    const first = await withYes(stack, merge(`https://api.github.com/repos/acme/old/pulls/${number}/merge`));
    const [status, location] = first.result.split(" ");
    expect([status, location]).toEqual(["307", expect.stringContaining(`/repositories/${repo.id}/`)]);
    const second = await withYes(stack, merge(location));
    expect(second.card).toMatchObject({ action: first.card.action, tier: "high_stakes" });
    expect([second.card.description, second.result]).toEqual([expect.stringContaining("acme/new"), "200"]);
  });

  test("a multipart retry matches, although its boundary is new", async () => {
    const { id } = (await withYes(stack, () => octokit().repos.createRelease({ ...web, tag_name: "v1" })))
      .result.data;
    const url = `https://uploads.github.com/repos/acme/web/releases/${id}/assets?name=notes`;
    const upload = () =>
      sh(
        stack,
        `echo text | curl -sS -F 'file=@-;filename=notes' -H "Authorization: Bearer $GH_TOKEN" '${url}'`,
      );
    expect(JSON.parse((await withYes(stack, upload)).result).name).toBe("notes");
  });
});
