import { found } from "./errors.ts";
import type { Issue, IssueInput, PullInput, Release, Repository } from "./repository.ts";
import { type Call, type Route, route } from "./route.ts";
import { type Json, commentJson, issueJson, pullJson, releaseJson, repositoryJson } from "./shapes.ts";

/** X25519's base point: a valid key to seal to. Nothing here opens a secret. */
const SECRETS_KEY = { key_id: "1", key: Buffer.alloc(32).fill(9, 0, 1).toString("base64") };

function updateSettings({ site, repo, body }: Call<{ name?: string; default_branch?: string } & Json>): Json {
  if (body.default_branch) repo.setDefaultBranch(body.default_branch);
  if (body.name) site.rename(repo, `${repo.owner}/${body.name}`);
  Object.assign(repo.settings, body);
  if ("visibility" in body) repo.settings["private"] = body["visibility"] !== "public";
  else if ("private" in body) repo.settings["visibility"] = body["private"] ? "private" : "public";
  return repositoryJson(repo);
}

function inState<T extends Issue>(issues: Iterable<T>, query: URLSearchParams): T[] {
  const state = query.get("state") ?? "open";
  return [...issues].filter((issue) => state === "all" || issue.state === state).reverse();
}

const release = (repo: Repository, id: string): Release =>
  found(repo.releases.find((candidate) => candidate.id === Number(id)));

/** Publishing a release creates its tag. */
function saveRelease(repo: Repository, saved: Release): Json {
  const { draft, tag_name, target_commitish } = saved.fields;
  const tag = `refs/tags/${tag_name}`;
  if (!draft && !repo.git.ref(tag))
    repo.createRef(tag, found(repo.git.peel(target_commitish || "HEAD", "commit")));
  return releaseJson(repo, saved);
}

export const PROJECT_ROUTES: readonly Route[] = [
  route("GET ", 200, ({ repo }) => repositoryJson(repo)),
  route("PATCH ", 200, updateSettings),

  route("GET /issues", 200, ({ repo, query }) =>
    inState(repo.issues.values(), query).map((issue) => issueJson(repo, issue)),
  ),
  route<IssueInput>("POST /issues", 201, ({ repo, body }) => issueJson(repo, repo.addIssue(body))),
  route("GET /issues/#", 200, ({ repo }, number) => issueJson(repo, repo.issue(+number))),
  route<Json>("PATCH /issues/#", 200, ({ repo, body }, number) =>
    issueJson(repo, Object.assign(repo.issue(+number), body)),
  ),
  route("GET /issues/#/comments", 200, ({ repo }, number) => {
    const issue = repo.issue(+number);
    return issue.comments.map((comment) => commentJson(repo, issue, comment));
  }),
  route<{ body: string }>("POST /issues/#/comments", 201, ({ repo, body }, number) => {
    const issue = repo.issue(+number);
    return commentJson(repo, issue, repo.comment(issue, body.body));
  }),

  route("GET /pulls", 200, ({ repo, query }) =>
    inState(repo.pulls, query).map((pull) => pullJson(repo, pull)),
  ),
  route<PullInput>("POST /pulls", 201, ({ site, repo, body }) =>
    pullJson(repo, repo.addPull({ ...body, ...site.headOf(repo, body.head) })),
  ),
  route("GET /pulls/#", 200, ({ repo }, number) => pullJson(repo, repo.pull(+number))),
  route<Json>("PATCH /pulls/#", 200, ({ repo, body }, number) =>
    pullJson(repo, Object.assign(repo.pull(+number), body)),
  ),
  route<{ sha?: string; merge_method?: string }>("PUT /pulls/#/merge", 200, ({ repo, body }, number) => ({
    sha: repo.merge(repo.pull(+number), { sha: body.sha, method: body.merge_method }),
    merged: true,
    message: "Pull Request successfully merged",
  })),
  route("GET /pulls/#/reviews", 200, ({ repo }, number) => {
    const pull = repo.pull(+number);
    return pull.reviews.map((review) => commentJson(repo, pull, review));
  }),
  route<{ event?: string; body?: string }>("POST /pulls/#/reviews", 200, ({ repo, body }, number) => {
    const pull = repo.pull(+number);
    return commentJson(repo, pull, repo.review(pull, body.event, body.body));
  }),

  route("GET /releases", 200, ({ repo }) => repo.releases.map((each) => releaseJson(repo, each))),
  route("GET /releases/#", 200, ({ repo }, id) => releaseJson(repo, release(repo, id))),
  route("GET /releases/tags/*", 200, ({ repo }, tag) =>
    releaseJson(repo, found(repo.releases.find(({ fields }) => fields.tag_name === tag && !fields.draft))),
  ),
  route<Release["fields"]>("POST /releases", 201, ({ repo, body }) => {
    const created = { id: repo.nextId(), fields: body, assets: [] };
    repo.releases.push(created);
    return saveRelease(repo, created);
  }),
  route<Json>("PATCH /releases/#", 200, ({ repo, body }, id) => {
    Object.assign(release(repo, id).fields, body);
    return saveRelease(repo, release(repo, id));
  }),
  route("DELETE /releases/#", 204, ({ repo }, id) => {
    repo.releases.splice(repo.releases.indexOf(release(repo, id)), 1);
  }),
  route("POST /releases/#/assets", 201, ({ repo, query, upload }, id) => {
    const asset = { id: repo.nextId(), name: found(query.get("name") ?? undefined), ...upload };
    release(repo, id).assets.push(asset);
    return asset;
  }),

  route("GET /actions/secrets/public-key", 200, () => SECRETS_KEY),
  route<{ encrypted_value: string }>("PUT /actions/secrets/*", 201, ({ repo, body }, name) => {
    repo.secrets.set(name, body.encrypted_value);
    return {};
  }),
];
