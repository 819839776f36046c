import { createFinding } from "@oked-openshell/policy-check";
import { type Config, placeOf, type Secrets } from "../../config/index.ts";
import { PRODUCT } from "../../version.ts";
import { placeIn } from "./config.ts";
import type { Outcome } from "./report.ts";

const GITHUB_TIMEOUT_MS = 10_000;
/** Enough to show whether the token has its permissions. */
const MAX_REPOSITORIES = 10;
const PERMISSIONS = [
  ["", "Metadata", "every write to a branch there needs a person"],
  [
    "/pulls?per_page=1",
    "Pull requests",
    "cards lack the title and base, and a merge is not pinned to its commit",
  ],
  ["/commits?per_page=1", "Contents", "every push there needs a person"],
] as const;

/** Undefined when GitHub gave no answer about the token: an outage, a rate limit or no connection. */
async function statusOf(url: string, token: string): Promise<number | undefined> {
  const headers = { authorization: `Bearer ${token}`, "user-agent": PRODUCT };
  const signal = AbortSignal.timeout(GITHUB_TIMEOUT_MS);
  const response = await fetch(url, { headers, signal, redirect: "manual" }).catch(() => undefined);
  await response?.body?.cancel();
  const isLimited =
    response?.headers.get("x-ratelimit-remaining") === "0" || response?.headers.has("retry-after");
  return !response || response.status >= 500 || (!response.ok && isLimited) ? undefined : response.status;
}

async function tryRepository(config: Config, repo: string, token: string): Promise<Outcome[]> {
  const outcomes: Outcome[] = [];
  for (const [path, permission, loss] of PERMISSIONS) {
    const status = await statusOf(`${config.github.api_url}/repos/${repo}${path}`, token);
    if (status !== 403 && status !== 404) continue;
    const consequence = `The GitHub token cannot read ${permission} of ${repo}, so ${loss}.`;
    const fix = `Give the token read access to ${permission} of ${repo}.`;
    outcomes.push(
      createFinding("github_token_limited", placeIn(config, "github", "read_token_env"), consequence, fix),
    );
    // A repository that is hidden from the token would only give the same finding three times.
    if (!path) break;
  }
  return outcomes;
}

export async function tryToken(config: Config, secrets: Secrets): Promise<Outcome[]> {
  const { api_url, read_token_env, repositories, default_branches } = config.github;
  const where = placeOf(secrets, read_token_env, "github.read_token_env");
  const token = secrets.get(read_token_env);
  if (!token)
    return [
      `With no GitHub token every push needs a person, and no merge is pinned. To add one, set ${where}.`,
    ];

  // Every kind of token may ask this, and it costs no quota. An Enterprise Server with no limits answers 404.
  const status = await statusOf(`${api_url}/rate_limit`, token);
  if (status === 401 || status === 403) {
    const consequence = `${api_url} does not accept the GitHub token, so every lookup fails and more writes need a person.`;
    return [
      createFinding(
        "github_token_rejected",
        placeIn(config, "github", "read_token_env"),
        consequence,
        `Make a new token, and set ${where}.`,
      ),
    ];
  }
  if (status !== 200 && status !== 404) {
    const consequence = `${api_url} gave no answer about the GitHub token. While lookups fail, more writes need a person.`;
    return [
      createFinding(
        "github_unreachable",
        placeIn(config, "github", "api_url"),
        consequence,
        "Check github.api_url and the network.",
      ),
    ];
  }
  const named = new Set(
    [...repositories, ...Object.keys(default_branches)].filter((repo) => !repo.includes("*")),
  );
  const lacks = await Promise.all(
    [...named].slice(0, MAX_REPOSITORIES).map((repo) => tryRepository(config, repo, token)),
  );
  return [
    status === 200
      ? `${api_url} accepts the GitHub token.`
      : `${api_url} has no /rate_limit to try the GitHub token on.`,
    ...lacks.flat(),
  ];
}
