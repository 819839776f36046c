import type { Json, JsonObject } from "@oked-openshell/request";
import { known } from "../../context.ts";
import { filesPreview, textPreview } from "../../preview.ts";
import { asObject, inWords, isAbsent } from "../../values.ts";
import { shortBranchName } from "../branches.ts";
import type { Call, Finding, Judge, Judges } from "../call.ts";

/** The gravest first. Each is high stakes whatever its value, and leads the summary in these words. */
const GRAVE_SETTINGS: Readonly<Record<string, (repo: string, value: Json) => string>> = {
  visibility: (repo, value) => `make ${repo} ${inWords(value)}`,
  private: (repo, value) => `make ${repo} ${value === true || value === "true" ? "private" : "public"}`,
  archived: (repo, value) => `${value === false ? "unarchive" : "archive"} ${repo}`,
  default_branch: (repo, value) => `change the default branch of ${repo} to ${inWords(value)}`,
  security_and_analysis: (repo) => `change the security features of ${repo}`,
};
const PROFILE = new Set(["name", "description", "company", "email", "location", "blog", "twitter_username"]);

function nameOf({ target }: Call): string {
  return known(target.repo) ?? `repository ${target.label ?? `id ${target.repositoryId}`}`;
}

/** A summary that names the repository itself. */
function naming(words: (repo: string, call: Call) => string): Judge {
  return (call) => ({ summary: words(nameOf(call), call), namesRepo: true, changesRepository: true });
}

function updateRepository(call: Call): Finding {
  const { args, risk, context } = call;
  const repo = nameOf(call);
  const grave = Object.entries(GRAVE_SETTINGS).flatMap(([key, words]) =>
    args[key] === undefined ? [] : words(repo, args[key]),
  );
  if (grave.length > 0 || context.isUnsure) risk.raise("high_stakes");
  const renames = args["name"] === undefined ? [] : [`rename ${repo} to ${inWords(args["name"])}`];
  const goesPublic = (change: string): number => Number(change === `make ${repo} public`);
  const changes = [...new Set([...grave, ...renames])].sort((a, b) => goesPublic(b) - goesPublic(a));
  const sentence = changes.join(", and ") || `change the settings of ${repo}`;
  return {
    summary: sentence.charAt(0).toUpperCase() + sentence.slice(1),
    namesRepo: true,
    page: "/settings",
    keyFields: [...Object.keys(GRAVE_SETTINGS), "name", "allow_forking", "allow_auto_merge"],
    changesRepository: true,
  };
}

function protection(verb: string): Judge {
  return ({ params: { branch }, args, target }) => {
    const name = branch ?? args["pattern"] ?? target.label;
    const scope = { branch: branch === undefined ? null : shortBranchName(branch) };
    const within = branch === undefined ? undefined : `@${scope.branch}`;
    return {
      summary: `${verb} the protection of branch ${inWords(name)}`,
      scope,
      within,
      page: "/settings/branches",
    };
  };
}

/** REST makes a repository public unless it is told otherwise. */
function newRepository({ args, params }: Call): Finding {
  const name =
    params["org"] === undefined ? inWords(args["name"]) : `${params["org"]}/${inWords(args["name"])}`;
  return { summary: `Create ${visibilityIn(args)} repository ${name}` };
}

function visibilityIn(args: JsonObject): string {
  return inWords(args["visibility"] ?? (args["private"] === true ? "private" : "public"));
}

function setVariable(name: Json | undefined): Finding {
  return { summary: `Set Actions variable ${inWords(name)}`, keyFields: ["value"] };
}

function visibilitySwitch({ args, risk, context }: Call): Finding {
  if (!isAbsent(args["public"]) || context.isUnsure) risk.raise("high_stakes", "It sets who can see this.");
  return {};
}

export const SETTINGS_JUDGES: Judges = {
  "repos.update": updateRepository,
  "repos.delete": naming((repo) => `Delete the repository ${repo}`),
  "repos.transfer": naming((repo, { args }) => `Transfer ${repo} to ${inWords(args["new_owner"])}`),
  "repos.createInOrg": newRepository,
  "repos.createForAuthenticatedUser": newRepository,
  "repos.createFork": (call) => ({
    summary: `Fork ${nameOf(call)}`,
    namesRepo: true,
    keyFields: ["organization"],
  }),
  "repos.updateBranchProtection": protection("Set"),
  "repos.deleteBranchProtection": protection("Remove"),
  "repos.addCollaborator": ({ params, args }) => ({
    summary: `Give ${params["username"]} ${inWords(args["permission"] ?? "push")} access`,
    page: "/settings/access",
  }),
  "repos.removeCollaborator": ({ params }) => ({
    summary: `Remove collaborator ${params["username"]}`,
    page: "/settings/access",
  }),
  "repos.createDeployKey": ({ args }) => ({
    summary: `Add a ${args["read_only"] === true ? "read-only" : "read-write"} deploy key`,
    page: "/settings/keys",
  }),
  "repos.createWebhook": ({ args }) => ({
    summary: `Add a webhook to ${inWords(asObject(args["config"])["url"])}`,
    page: "/settings/hooks",
  }),
  "actions.createOrUpdateRepoSecret": ({ params }) => ({
    summary: `Set Actions secret ${params["secret_name"]}`,
  }),
  "actions.deleteRepoSecret": ({ params }) => ({ summary: `Delete Actions secret ${params["secret_name"]}` }),
  "gists.create": ({ args }) => ({
    summary: `Create a ${args["public"] === undefined || args["public"] === false ? "secret" : "public"} gist of ${Object.keys(asObject(args["files"])).join(", ") || "no file"}`,
    keyFields: ["public"],
    preview: filesPreview(
      Object.entries(asObject(args["files"])).map(([name, file]) => [
        name,
        textPreview("File content", asObject(file)["content"]),
      ]),
    ),
  }),
  "actions.createRepoVariable": ({ args }) => setVariable(args["name"]),
  "actions.updateRepoVariable": ({ params }) => setVariable(params["name"]),
  "teams.addOrUpdateRepoPermissionsInOrg": ({ params, args }) => ({
    summary:
      params["team_slug"] &&
      `Give team ${params["team_slug"]} ${inWords(args["permission"] ?? "its usual")} access`,
  }),
  "orgs.setMembershipForUser": ({ params, args }) => ({
    summary: `Add ${params["username"]} to organization ${params["org"]} as ${inWords(args["role"] ?? "member")}`,
  }),
  "repos.updateInformationAboutPagesSite": visibilitySwitch,
  "graphql.updateProjectV2": visibilitySwitch,
  "graphql.updateProject": visibilitySwitch,

  "orgs.update"({ args, params, risk, context }) {
    const policies = Object.keys(args).filter((key) => !PROFILE.has(key));
    if (policies.length > 0 || context.isUnsure) risk.raise("high_stakes");
    const what = policies.length > 0 ? "settings" : "profile";
    return {
      summary: `Change the ${what} of organization ${params["org"]}`,
      keyFields: policies.slice(0, 10),
    };
  },
};
