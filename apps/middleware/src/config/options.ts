// Turns a config into the options of the libraries.
import type { ClassifyOptions } from "@oked-openshell/classifier";
import type { GateSettings, Sandbox } from "@oked-openshell/gate";
import type { GithubFactsOptions } from "@oked-openshell/github-facts";
import type { Address } from "./address.ts";
import { OKED_API_URL, selfHostedOf } from "./schema.ts";
import type { Secrets } from "./secrets.ts";
import type { Settings } from "./types.ts";

const MINUTE_MS = 60_000;

export function classifyOptions({ github, mcp_endpoints }: Settings): Omit<ClassifyOptions, "facts"> {
  return {
    enterpriseHosts: github.enterprise_hosts,
    mcpEndpoints: mcp_endpoints,
    defaultBranches: github.default_branches,
    protectedBranches: github.protected_branches,
    repositories: github.repositories,
    botCommands: github.bot_commands,
  };
}

export function gateSettings({ approval, github, oked, self_hosted }: Settings): GateSettings {
  return {
    pendingWindowMs: Math.ceil(approval.pending_window_minutes * MINUTE_MS),
    grantValidMs: Math.ceil(approval.grant_valid_minutes * MINUTE_MS),
    statusCheckTimeoutMs: approval.status_check_timeout_ms,
    lookupWaitMs: github.wait_ms,
    maxOpenPerSandbox: approval.max_open_per_sandbox,
    volatileHeaders: approval.volatile_headers,
    requireReceipt: oked.require_receipt,
    acceptRuleApprovals: oked.accept_rule_approvals,
    sendWholeRequest: self_hosted !== undefined || new URL(oked.api_url).host !== new URL(OKED_API_URL).host,
  };
}

export function githubOptions({ github }: Settings, secrets: Secrets): GithubFactsOptions {
  return {
    apiUrl: github.api_url,
    token: secrets.get(github.read_token_env),
    lookupTimeoutMs: github.lookup_timeout_ms,
    protectedBranches: github.protected_branches,
    enterpriseHosts: github.enterprise_hosts,
  };
}

export interface ApproverSettings {
  readonly listen: Address;
  readonly dataFile: string;
  readonly publicUrl: string | undefined;
  readonly telegram: { readonly token: string; readonly apiUrl: string | undefined } | undefined;
}

/** All that `startApprover` takes but `log`. With no `self_hosted` section, its defaults. */
export function approverOptions(settings: Settings, secrets: Secrets): ApproverSettings {
  const { listen, data_file, public_url, telegram } = selfHostedOf(settings);
  const token = secrets.get(telegram.bot_token_env);
  return {
    listen,
    dataFile: data_file,
    publicUrl: public_url,
    telegram: token === undefined ? undefined : { token, apiUrl: telegram.api_url },
  };
}

/** The groups that can be asked, the default first. */
export function groupNames({ approvers }: Settings): string[] {
  return [...new Set([approvers.default, ...Object.values(approvers.sandboxes)])];
}

/** Chooses a sandbox's approver group: by its id, then by its name, then the default. */
export function createGroupOf({ approvers }: Settings): (sandbox: Sandbox) => string {
  const groups = new Map(Object.entries(approvers.sandboxes));
  return ({ id, name }) => groups.get(id) ?? groups.get(name) ?? approvers.default;
}
