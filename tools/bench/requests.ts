// What an agent sends, shaped as gh and git send it.
import { randomBytes } from "node:crypto";

export const KIB = 1024;
export const MIB = 1024 * KIB;

export interface Request {
  readonly method: string;
  readonly url: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly body: Buffer;
}

const GH_HEADERS = {
  "user-agent": "GitHub CLI 2.102.0",
  accept: "application/vnd.github+json",
  "accept-encoding": "gzip",
  "content-type": "application/json; charset=utf-8",
  "time-zone": "UTC",
  "x-github-api-version": "2022-11-28",
};

function json(method: string, url: string, value?: object): Request {
  return { method, url, headers: GH_HEADERS, body: Buffer.from(value ? JSON.stringify(value) : "") };
}

function rest(method: string, path: string, value?: object): Request {
  return json(method, `https://api.github.com/repos/acme/web/${path}`, value);
}

function graphql(query: string, variables: object): Request {
  return json("POST", "https://api.github.com/graphql", { query, variables });
}

/** Markdown of about this many bytes once it is written as JSON. */
function prose(bytes: number): string {
  const line = 'The "login" test fails on `main` (see #12): src/auth/session.ts drops the user_id cookie.\n';
  return line.repeat(Math.floor(bytes / (line.length + 3)));
}

export const read = rest("GET", "pulls?state=open&per_page=30");

export const query = graphql(
  `
    query PullRequestByNumber($owner: String!, $repo: String!, $number: Int!) {
      repository(owner: $owner, name: $repo) {
        pullRequest(number: $number) {
          id
          number
          url
          title
          state
          body
          isDraft
          mergeable
          baseRefName
          headRefName
          headRefOid
          author {
            login
            ... on User {
              id
              name
            }
          }
          labels(first: 100) {
            nodes {
              id
              name
              color
            }
            totalCount
          }
          reviews(first: 100) {
            nodes {
              author {
                login
              }
              state
              submittedAt
            }
            pageInfo {
              hasNextPage
            }
          }
          commits(last: 1) {
            nodes {
              commit {
                statusCheckRollup {
                  state
                }
              }
            }
          }
        }
      }
    }
  `,
  { owner: "acme", repo: "web", number: 42 },
);

export function mutation(bytes: number): Request {
  const document = "mutation Add($input: AddCommentInput!) { addComment(input: $input) { subject { id } } }";
  return graphql(document, { input: { subjectId: "PR_kwDOacme42", body: prose(bytes) } });
}

export function comment(bytes: number): Request {
  return rest("POST", "issues/1/comments", { body: prose(bytes) });
}

/** A body just under `bytes`. */
export function blob(bytes: number): Request {
  const content = randomBytes(((bytes - 64) / 4) * 3).toString("base64");
  return rest("POST", "git/blobs", { content, encoding: "base64" });
}

export function tree(files: number): Request {
  const entry = (_: unknown, index: number): object => {
    return {
      path: `src/file${index}.ts`,
      mode: "100644",
      type: "blob",
      sha: randomBytes(20).toString("hex"),
    };
  };
  return rest("POST", "git/trees", { tree: Array.from({ length: files }, entry) });
}

/** A different request for each number, and each needs a person. */
export function gated(number: number): Request {
  return number % 2 === 0
    ? rest("PUT", `pulls/${number + 1}/merge`, { merge_method: "squash" })
    : rest("POST", "pulls", {
        title: `Fix ${number}`,
        head: `fix-${number}`,
        base: "main",
        body: prose(400),
      });
}

/** The pack is noise, which serves where nothing reads it. */
export function push(branch: string, packBytes: number): Request {
  const line = `${"a".repeat(40)} ${"b".repeat(40)} refs/heads/${branch}\0 report-status`;
  const commands = `${(line.length + 4).toString(16).padStart(4, "0")}${line}0000PACK`;
  return {
    method: "POST",
    url: "https://github.com/acme/web.git/git-receive-pack",
    headers: { "content-type": "application/x-git-receive-pack-request" },
    body: Buffer.concat([Buffer.from(commands), randomBytes(packBytes)]),
  };
}

export function toolCall(bytes: number): Request {
  const params = { name: "write_note", arguments: { title: "Login", text: prose(bytes) } };
  return json("POST", "https://tools.example.com/mcp", {
    jsonrpc: "2.0",
    id: 1,
    method: "tools/call",
    params,
  });
}
