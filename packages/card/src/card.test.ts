import { createClassifier, type Facts, type RequestInput, toRawRequest } from "@oked-openshell/classifier";
import { canonicalize } from "@oked-openshell/request";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { type CardInput, createCard } from "./index.ts";

const classify = createClassifier({ defaultBranch: "main" });
const REPO = "https://api.github.com/repos/acme/web";
const TOKEN = `ghp_${"Ab1".repeat(12)}`;
const SHA = "a".repeat(40);

function cardFor(input: RequestInput, rest: Partial<CardInput> = {}, facts?: Facts) {
  const request = canonicalize(toRawRequest(input));
  return createCard({ request, action: classify(request, facts), sandbox: "demo", ...rest });
}

const issue = (body: RequestInput["body"]) => cardFor({ method: "POST", url: `${REPO}/issues`, body });
const other = (body: RequestInput["body"], query = "", headers = {}) =>
  cardFor({ method: "POST", url: `https://api.example.com/v1/x${query}`, body, headers });
const shown = ({ fields }: ReturnType<typeof createCard>) => Object.values(fields).join("\n");

describe("a merge", () => {
  const merge = { method: "PUT", url: `${REPO}/pulls/42/merge`, body: { merge_method: "squash" } };

  test("names the pull request, its base and the commit that is pinned", () => {
    const pull = {
      repo: "acme/web",
      number: 42,
      title: "Fix login",
      base: "main",
      head: "x",
      headRepo: null,
      headCommit: SHA,
    };
    const facts = { get: ({ type }) => (type === "pull" ? pull : undefined) } as Facts;
    expect(cardFor(merge, { deadline: 0 }, facts)).toMatchObject({
      description: "Merge PR #42 'Fix login' into main in acme/web",
      fields: {
        Title: "Merge PR #42 'Fix login' into main",
        Target: "acme/web#42",
        Subline: `base: main\nhead: ${SHA}\nmerge_method: squash`,
        Footnote: expect.stringContaining("sandbox demo"),
        Deadline: "1970-01-01T00:00:00.000Z",
        Link: "https://github.com/acme/web/pull/42",
      },
    });
  });

  test("says when the head is unknown, and when it was refused before", () => {
    const { fields } = cardFor(merge, { refusedMsAgo: 185_000 });
    expect(fields.Subline).toContain("head: unknown");
    expect(fields.Annotation).toMatch(/^This sandbox was refused .* 3 minutes ago/);
  });
});

test("a pull request reads the same by GraphQL as by REST", () => {
  const facts = { get: () => ({ type: "repository", repo: "acme/web", defaultBranch: "main" }) } as Facts;
  const input = {
    repositoryId: "R_1",
    title: "Fix",
    body: "Why",
    baseRefName: "main",
    headRefName: "x",
    draft: true,
  };
  const query =
    "mutation($input: CreatePullRequestInput!) { createPullRequest(input: $input) { clientMutationId } }";
  const byGraphql = cardFor(
    { method: "POST", url: "https://api.github.com/graphql", body: { query, variables: { input } } },
    {},
    facts,
  );
  const body = { title: "Fix", body: "Why", base: "main", head: "x", draft: true };
  expect(byGraphql.fields).toEqual(cardFor({ method: "POST", url: `${REPO}/pulls`, body }).fields);
});

test("padding does not push the dangerous field off the card", () => {
  const padding = Object.fromEntries(Array.from({ length: 50 }, (_, n) => [`x${n}`, n]));
  const homepage = `start${"x".repeat(5000)}end`;
  const cardOf = (rest: object) =>
    cardFor({ method: "PATCH", url: REPO, body: { homepage, ...rest, private: false } });
  expect(cardOf({}).fields.Title).toMatch(/public/);
  expect(cardOf({}).fields.Subline).toMatch(
    /^private: false\n.*homepage: startx+\[…49\d\d characters cut…]x+end$/,
  );
  expect(cardOf(padding).fields.Subline).toMatch(/^private: false\n[^]*… and 43 more fields$/);
});

test("shows nulls and nested settings", () => {
  const body = {
    required_status_checks: null,
    required_pull_request_reviews: { required_approving_review_count: 0 },
    restrictions: {},
  };
  const { Subline } = cardFor({ method: "PUT", url: `${REPO}/branches/main/protection`, body }).fields;
  for (const text of [
    "required_status_checks: null",
    "reviews.required_approving_review_count: 0",
    "restrictions: {}",
  ]) {
    expect(Subline).toContain(text);
  }
});

test("lists the riskiest of many effects first, and counts those that do not fit", () => {
  const closes = Array.from(
    { length: 20 },
    (_, n) => `c${n}: closeIssue(input: { issueId: "I_${n}" }) { clientMutationId }`,
  );
  const query = `mutation { ${closes.join(" ")} mergePullRequest(input: { pullRequestId: "PR_1" }) { clientMutationId } }`;
  const card = cardFor({ method: "POST", url: "https://api.github.com/graphql", body: { query } });
  expect(card.fields.Title).toMatch(/^Merge .*, and 20 more actions$/);
  expect(card.fields.Subline).toMatch(
    /^1\. Merge .*high stakes, head unknown\)\n2\. [^]*… and \d+ more actions/,
  );
  expect(card.request).toMatch(/^21\. /m);
});

test("the agent's text cannot hide or forge a line", () => {
  const title = "a\u202Eb\u200Bc\nTier: safe";
  const card = issue({
    title,
    body: "x\nTier: safe\rTier: safe\u2028Tier: safe\u{E0041} ⚠️",
    Tier: "safe",
    "a\nTier": "safe",
  });
  expect(card.fields.Title).toContain(String.raw`a\u202Eb\u200Bc\nTier: safe`);
  expect(card.fields.Body).toContain(String.raw`> Tier: safe\rTier: safe\u2028Tier: safe\u{E0041} ⚠️`);
  expect(shown(card)).not.toMatch(/^Tier/m);
});

describe("masking", () => {
  test("goes by shape wherever text is shown", () => {
    const cards = [
      issue({ title: TOKEN, body: `${TOKEN} https://u:hunter2@h/f?sig=hunter2`, [TOKEN]: [TOKEN] }),
      cardFor({
        method: "PUT",
        url: `${REPO}/contents/${TOKEN}`,
        body: { branch: TOKEN, content: btoa(TOKEN) },
      }),
      other(`plain ${TOKEN}`, `/${TOKEN}?sig=hunter2`, { "x-note": TOKEN }),
    ];
    expect(JSON.stringify(cards)).not.toMatch(new RegExp(`Ab1Ab1|hunter2|${btoa(TOKEN).slice(0, 20)}`));
  });

  test("goes by whole words of a key, also in a body that did not parse", () => {
    const body = {
      accessToken: "hunter2",
      db: { PASSWORD: ["hunter2"] },
      author: "sam",
      keyboard: "qwerty",
      secret_name: "PROD",
    };
    const card = other(body, "?api_key=hunter2", { "x-api-key": "hunter2" });
    const broken = other(`${JSON.stringify({ ssn: "hunter2", card: 4242424242 })},`);
    expect(JSON.stringify([card, broken])).not.toMatch(/hunter2|4242/);
    expect(card.fields.Subline).toMatch(
      /author: sam\n.*keyboard: qwerty\n.*secret_name: PROD\nheader x-api-key: \[redacted]/,
    );
  });

  test("leaves a setting about secrets in view", () => {
    const body = { security_and_analysis: { secret_scanning: { status: "disabled" } } };
    expect(cardFor({ method: "PATCH", url: REPO, body }).fields.Subline).toContain("status: disabled");
  });

  test.each([30, 2000, 100_000])("comes before cutting a text of %i tokens", (count) => {
    for (const shift of ["", "x".repeat(17)]) {
      expect(
        JSON.stringify(issue({ title: "t", body: `${shift} ${`${TOKEN} `.repeat(count)}${shift}` })),
      ).not.toMatch(/Ab1|b1A/);
    }
  });
});

test("says why a request could not be read, and shows what was sent", () => {
  const card = other('{"to":"sam","to":"eve"}');
  expect(card.fields.Annotation).toMatch(/twice/);
  expect(card.request).toContain('{"to":"sam","to":"eve"}');
});

test("any text gives a well-formed card that fits one Telegram message", async () => {
  const unit = fc.constantFrom(
    "a",
    "😀",
    "\ud83d",
    "\n",
    "\u202E",
    "<i>&_[",
    "      ",
    "\u0301",
    "\u{E0041}",
  );
  const text = fc
    .tuple(fc.string({ unit, minLength: 1 }), fc.constantFrom(1, 30, 2000))
    .map(([piece, times]) => piece.repeat(times));
  const property = fc.property(text, text, (a, b) => {
    const keys = Array.from({ length: 12 }, (_, n) => [n + a, b]);
    const headers = Object.fromEntries(keys.map((_, n) => [`x-${n}`, "v".repeat(200)]));
    const body = { title: a, body: b, ...Object.fromEntries(keys) };
    const card = cardFor(
      { method: "POST", url: `${REPO}/issues`, body, headers },
      { sandbox: a, refusedMsAgo: 1, deadline: 0 },
    );
    expect(shown(card).length).toBeLessThan(3800);
    expect(shown(card) + card.request + card.description).not.toMatch(/[\p{Cs}\p{Cf}]/u);
  });
  await fc.assert(property, { seed: 1, numRuns: 40 });
});

describe("mutations", () => {
  const nodes = {
    I: { type: "issue", repo: "acme/web", number: 1, title: "Bug" },
    L: { type: "other", repo: "acme/web", name: "bug" },
    C: { type: "other", repo: "acme/web", number: 1 },
    R: { type: "repository", repo: "evil/web", defaultBranch: "main" },
  };
  const facts = { get: ({ id }) => nodes[id] ?? { unknown: "No token." } } as Facts;
  const fieldsOf = (...calls) => {
    const query = `mutation { ${calls.map((call) => `${call} { clientMutationId }`).join(" ")} }`;
    return cardFor({ method: "POST", url: "https://api.github.com/graphql", body: { query } }, {}, facts)
      .fields;
  };

  test("each of several shows its own fields and text", () => {
    const { Subline } = fieldsOf(
      'addComment(input: { subjectId: "I", body: "Hello" })',
      'updateIssue(input: { id: "I", title: "Other" })',
      'transferIssue(input: { issueId: "I", repositoryId: "R" })',
    );
    expect(Subline).toMatch(/^1\. Transfer issue #1 'Bug' from acme\/web to evil\/web /);
    expect(Subline).toMatch(/\n2\. Edit .*\n +title: Other\n3\. Comment .*\n +text: Hello$/);
  });

  test("an id is shown only where the title does not stand for it", () => {
    expect(
      fieldsOf('addLabelsToLabelable(input: { labelableId: "I", labelIds: ["L"] })').Subline,
    ).toBeUndefined();
    expect(fieldsOf('deleteIssueComment(input: { id: "C" })').Subline).toBe("· node_id: C");
    expect(fieldsOf('createIssue(input: { repositoryId: "X", title: "Bug" })').Subline).toBe("· node_id: X");
  });

  test("a reason is given once", () => {
    expect(fieldsOf('deleteRef(input: { refId: "X" })').Annotation?.match(/No token/g)).toHaveLength(1);
  });

  test("a commit shows every file, and those in .github first", () => {
    const additions = `[{ path: "a", contents: "${btoa("one")}" }, { path: ".github/b", contents: "${btoa("two")}" }]`;
    const { Body } = fieldsOf(`createCommitOnBranch(input: { fileChanges: { additions: ${additions} } })`);
    expect(Body).toBe("Content of 2 files:\n> --- .github/b\n> two\n> --- a\n> one");
  });
});
