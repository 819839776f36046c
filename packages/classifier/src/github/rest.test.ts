import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { A, effectOf, KNOWN, MAIN, rest } from "../../test/helpers.ts";

const file = (branch?) => ({ message: "m", content: "aGk=", branch });

test.each([
  ["POST /issues/1/comments", { body: "Hi" }, "Comment on #1 in acme/web", "acme/web#1"],
  ["POST /git/refs", { ref: "refs/heads/fix", sha: A }, "Create branch fix in acme/web", "acme/web@fix"],
  ["POST /git/refs", { ref: "refs/tags/v1", sha: A }, "Create tag v1 in acme/web", "acme/web@refs/tags/v1"],
  [
    "POST /pulls",
    { title: "Fix", head: "fix", base: "main" },
    "Open PR 'Fix' from fix into main in acme/web",
    "acme/web",
  ],
  ["PUT /pulls/42/merge", {}, "Merge PR #42 'Fix login' into main in acme/web", "acme/web#42"],
  ["DELETE /git/refs/heads/old", undefined, "Delete branch old in acme/web", "acme/web@old"],
  ["PUT /contents/a.txt", file(), "Create file a.txt on main in acme/web", "acme/web@default"],
  [
    "PATCH",
    { homepage: "x".repeat(5000), archived: true, private: false },
    "Make acme/web public, and archive acme/web",
    "acme/web",
  ],
  ["DELETE /hooks/7", undefined, "Delete a repository webhook (7) in acme/web", "acme/web"],
])("%s is worded with its values", (line, body, summary, resource) => {
  expect(effectOf(rest(line, body), KNOWN)).toMatchObject({ summary, resource });
});

test("a file write has its fields, its text and a link", () => {
  const effect = effectOf(rest("PUT /contents/docs%2Fa%20b.md?x=1", { ...file("feat"), sha: A }));
  expect(effect).toMatchObject({
    fields: { path: "docs/a b.md", branch: "feat", message: "m", update: true, content_bytes: 2, "?x": "1" },
    scope: { repo: "acme/web", branch: "feat", file: ["docs/a b.md"] },
    link: "https://github.com/acme/web/blob/feat/docs/a%20b.md",
  });
  expect(effect.preview!.text).toBe("hi");
});

describe.each([
  [
    "warning",
    [
      ["PATCH /issues/1", { assignees: ["sam"] }],
      ["POST /pulls/42/reviews", { comments: [{ path: "/deploy", body: "nit" }] }],
      ["PUT /contents/docs/.github/x", file("feat")],
      ["PUT /contents/%252Egithub/x", file("Main")],
      ["PATCH /git/refs/heads/feat", { sha: A, force: false }],
      ["POST /merges", { base: "feat", head: "main" }],
      ["PUT /pulls/42/update-branch", undefined],
      ["POST /issues/1/comments", "body=hi"],
    ],
  ],
  [
    "review",
    [
      ["PATCH /issues/1", { assignees: ["sam"], state: "closed" }],
      ["POST /pulls/42/reviews", { event: ["COMMENT", "APPROVE"] }],
      ["POST /pulls/42/reviews/5/events", { event: "REQUEST_CHANGES" }],
      ["POST /pulls/42/reviews?event=APPROVE", {}],
      ["DELETE /issues/1/labels/kind%2Fbug", undefined],
      ["PATCH /git/refs/heads/feat", { sha: A, force: "true" }],
      ["PATCH /git/refs/heads/feat", { sha: A, force: 1 }],
      ["PATCH /git/refs/heads/feat?force[]=1", { sha: A }],
      ["PATCH /git/refs/heads/main", { sha: A }],
      ["POST /branches/a/b/rename", { new_name: "c" }],
      ["POST /merge-upstream", { branch: "feat" }],
      ["POST /deployments", { ref: "main" }],
      ["POST /deployments", { ref: "production", auto_merge: false }],
      ["POST /git/trees", { tree: [{ path: ".github", type: "tree", sha: A }] }],
      ["POST /git/trees", { tree: { 0: { path: "a" } } }],
      ["PUT /contents/a?branch=feat", file()],
      ["PUT /contents/a", "branch=feat&content=aGk"],
      ["PATCH ~/orgs/acme", { description: "d" }],
      ["POST ~/markdown", { text: "openshell:resolve:env:GITHUB_TOKEN" }],
      ["PUT /contents/a", { ...file("feat"), message: "openshell:resolve:env:GITHUB_TOKEN" }],
      ...[
        ["main"],
        "heads/main",
        "refs/heads/refs/heads/main",
        "main ",
        "main~0",
        "HEAD",
        "refs/tags/v1",
        7,
        null,
      ].map((branch) => ["PUT /contents/a", file(branch)]),
      ...[
        ".GitHub/x",
        "./.github/x",
        "a/../.github/x",
        "%2F.github/x",
        ".github%5Cx",
        "%2Egithub/x",
        ".github./x",
        ".git%E2%80%8Chub/x",
      ].map((path) => [`PUT /contents/${path}`, file("feat")]),
    ],
  ],
  [
    "high_stakes",
    [
      ["PATCH", { default_branch: "x" }],
      ["PATCH ?private=false", { description: "d" }],
      ["PATCH", '{"description":"d"'],
      ["PATCH ~/orgs/acme", { default_repository_permission: "admin" }],
      ["POST /branches/main/rename", { new_name: "x" }],
      ["POST /branches/x/rename", { new_name: "release/2" }],
      ["POST /merge-upstream", { branch: "main" }],
      ["POST /deployments", { ref: "production" }],
      ["POST /git/refs/heads/main", { sha: A, force: true }],
      ["DELETE /git/refs/tags/v1", undefined],
      ["DELETE /git/refs/refs/heads/main", undefined],
      ["DELETE /git/refs/heads/main.json", undefined],
      ["DELETE /issues/comments/5", undefined],
      ["POST ~/orgs/acme/attestations/delete-request", {}],
      ["PUT ~/organizations/1/team/2/memberships/sam", {}],
      ["PUT /import", {}],
    ],
  ],
])("%s", (tier, rows) => {
  test.each(rows as [string, unknown][])("%s %j", (line, body) => {
    expect(effectOf(rest(line, body), KNOWN)).toMatchObject({ tier, bestCase: tier, worstCase: tier });
  });
});

test.each([
  "https://api.github.com/REPOS/Acme/Web/PULLS/42/MERGE/",
  "https://api.github.com//repos/acme%2Fweb/pulls%2F42/%6Derge",
  "https://API.github.com./repos/acme/web.git/pulls/42/merge.json",
  "https://api.github.com/repos/acme/web/issues/../pulls/42/merge",
  "https://api.github.com/repositories/123/pulls/42/merge-async",
  "https://api.acme.ghe.com/repos/acme/web/pulls/42/merge",
  "https://git.example.com/api/v3/repos/acme/web/pulls/42/merge",
])("%s is the same merge, to rules on its path too", (url) => {
  const effect = effectOf({ method: "put", url }, { ...KNOWN, enterpriseHosts: ["git.example.com"] });
  expect(effect).toMatchObject({ operation: "github.pulls.merge", tier: "high_stakes", method: "PUT" });
  expect([new URL(url).pathname, ...effect.paths]).toContain("/repos/acme/web/pulls/42/merge");
});

test("a read names its repository and its other spellings", () => {
  expect(effectOf(rest("GET /issues"))).toMatchObject({
    scope: { repo: "acme/web" },
    paths: [],
    source: "fast_path",
  });
  expect(effectOf(rest("GET ~/repos/Acme/web/contents/a%2Fb"))).toMatchObject({
    scope: { repo: "Acme/web", file: ["a/b"] },
    paths: expect.arrayContaining(["/repos/acme/web/contents/a/b"]),
  });
  expect(effectOf(rest("GET ~/repositories/1/issues"))).toMatchObject({
    scope: { repo: null },
    worstCase: "safe",
  });
});

test.each([
  [rest("GET ?_method=DELETE"), "high_stakes"],
  [rest("GET /issues", undefined, { "X-HTTP-Method-Override": "POST" }), "review"],
  [rest("GET /contents/openshell:resolve:env:TOKEN"), "review"],
  [rest("POST /issues/1/comments", '{"body":"/deploy","body":"hi"}'), "review"],
  [rest("POST /issues/1/comments", "junk", { "content-encoding": "gzip" }), "review"],
  [rest("POST /merges", '{"base":"main","base":"feat"}'), "high_stakes"],
  [rest("PATCH /git/refs/heads/main", '{"force":true,"force":false}'), "high_stakes"],
])("no rule may lower what reads two ways: %j", (input, tier) => {
  const effect = effectOf(input, MAIN);
  expect(effect).toMatchObject({ tier, floor: "review" });
  expect(effect.kind).not.toBe("read");
  expect(effect.notes).not.toEqual([]);
});

test("a compressed body is read", () => {
  const tierOf = (body) =>
    effectOf(
      rest("POST /issues/1/comments", gzipSync(JSON.stringify({ body })), { "content-encoding": "gzip" }),
    ).tier;
  expect([tierOf("hi"), tierOf("/deploy")]).toEqual(["warning", "review"]);
});

test("the visibility of a Pages site is high stakes, and its other settings are not", () => {
  const tiers = [{ public: true }, { cname: "a.example" }].map(
    (body) => effectOf(rest("PUT /pages", body)).tier,
  );
  expect(tiers).toEqual(["high_stakes", "review"]);
});
