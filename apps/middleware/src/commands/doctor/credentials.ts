// Tries the config's secrets on the services that they are for. Nothing is written, and no card is raised.
import { createOkedClient, ServiceError } from "@oked-openshell/client";
import { createFinding, type Finding } from "@oked-openshell/policy-check";
import {
  apiKeyOf,
  type Config,
  databaseUrlOf,
  groupNames,
  loadSecrets,
  placeOf,
  type Secrets,
} from "../../config/index.ts";
import { messageOf, UsageError } from "../../errors.ts";
import { CLIENT, PRODUCT } from "../../version.ts";
import { placeIn } from "./config.ts";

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

/** A finding, or a sentence on what went well. */
type Outcome = Finding | string;

async function tryKey(config: Config, group: string, secrets: Secrets): Promise<Outcome> {
  const apiUrl = config.oked.api_url;
  const ownKey = config.approvers.groups[group]?.api_key_env;
  const path = ownKey ? ["approvers", "groups", group, "api_key_env"] : ["oked", "api_key_env"];
  const place = { ...placeIn(config, ...path), rule: group };
  try {
    const client = createOkedClient({ apiUrl, apiKey: apiKeyOf(config, group, secrets), client: CLIENT });
    await client.checkKey().finally(() => client.close());
    return `${apiUrl} accepts the key of approver group "${group}".`;
  } catch (error) {
    if (error instanceof UsageError) {
      return createFinding(
        "approval_key_missing",
        place,
        `The gate will not start without a key for "${group}".`,
        error.message,
      );
    }
    if (!(error instanceof ServiceError)) throw error;
    const consequence = `${error.message} Every request that needs a person is blocked.`;
    return error.status === 401 || error.status === 403
      ? createFinding(
          "approval_key_rejected",
          place,
          consequence,
          'Use a new key, or pair again with "oked init --key-only".',
        )
      : createFinding(
          "approval_service_unreachable",
          placeIn(config, "oked", "api_url"),
          consequence,
          "Check oked.api_url and the network.",
        );
  }
}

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

async function tryToken(config: Config, secrets: Secrets): Promise<Outcome[]> {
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

export async function tryCredentials(config: Config): Promise<{ findings: Finding[]; notes: string[] }> {
  const secrets = loadSecrets();
  const unusable = (error: unknown, ...path: string[]): Outcome[] => {
    if (!(error instanceof UsageError)) throw error;
    return [
      createFinding(
        "config_invalid",
        placeIn(config, ...path),
        "The gate will not start without a usable secret.",
        messageOf(error),
      ),
    ];
  };
  const groups = config.self_hosted ? [] : groupNames(config);
  const outcomes = await Promise.all([
    ...groups.map((group) => tryKey(config, group, secrets)),
    tryToken(config, secrets).catch((error) => unusable(error, "github", "read_token_env")),
  ]).then((each) => each.flat());
  try {
    databaseUrlOf(config, secrets);
  } catch (error) {
    outcomes.push(...unusable(error, "approval", "database_url_env"));
  }
  return {
    findings: outcomes.filter((outcome) => typeof outcome !== "string"),
    notes: outcomes.filter((outcome) => typeof outcome === "string"),
  };
}
