import { dirname, join } from "node:path";
import { DEFAULT_PROTECTED_BRANCHES } from "@oked-openshell/classifier";
import { patternSchema, ruleSchema } from "@oked-openshell/rules";
import * as z from "zod";
import { type Address, isLoopback } from "./address.ts";
import { resolvePath } from "./files.ts";
import type { SelfHosted, Settings } from "./types.ts";
import {
  address,
  branchGlob,
  flag,
  integer,
  minutes,
  section,
  serviceUrl,
  text,
  variableName,
  webUrl,
} from "./values.ts";

export const OKED_API_URL = "https://api.oked.ai";
const STATE_FILE = "~/.local/state/oked-openshell/retry-state.db";
/** An entry lives this long, and must outlast its window and its grant. */
const MAX_APPROVAL_MINUTES = 30;

const repository = text.regex(/^[\w.-]+\/[\w.-]+$/, "must be owner/name, such as acme/web");
const repositoryGlob = text.regex(/^(?:[\w.*-]+\/[\w.*-]+|\*)$/, "must be owner/name, such as acme/*");
const branch = branchGlob.refine((name) => !name.includes("*"), "must be one branch name, with no *");
const host = text.toLowerCase().regex(/^[\w.-]+$/, "must be a host name alone, such as github.example.com");
const hostAndPath = text.regex(/^[\w.-]+\/[^\s?#]*$/, "must be host/path, such as tools.example.com/v1/rpc");
const headerName = text.toLowerCase().regex(/^[\w!#$%&'+.^`|~-]+$/, "must be the name of one header");

/** Runs a check across keys although others have faults, so that all are reported at once. */
function whenSound(...keys: string[]): (payload: z.core.ParsePayload) => boolean {
  return ({ issues }) =>
    issues.every(({ code, path }) =>
      path?.length ? !keys.includes(String(path[0])) : code === "unrecognized_keys",
    );
}

/** A group that is not listed uses the common key, so a slip in its name would send cards to other people. */
function refuseRespeltGroups(approvers: Settings["approvers"], context: z.RefinementCtx): void {
  const fold = (name: string): string => name.toLowerCase().replace(/[ _-]/g, "");
  const asked = [approvers.default, ...Object.values(approvers.sandboxes)];
  const unlisted = asked.filter((name) => !Object.hasOwn(approvers.groups, name));
  for (const listed of Object.keys(approvers.groups)) {
    const other = unlisted.find((name) => fold(name) === fold(listed));
    if (other === undefined) continue;
    const message = `is spelt ${other} elsewhere in approvers; use one spelling`;
    context.addIssue({ code: "custom", path: ["groups", listed], message });
  }
}

function defaultDataFile(stateFile: string | null): string {
  return join(dirname(stateFile ?? resolvePath(STATE_FILE)), "approver.db");
}

const SELF_HOSTED_LISTEN: Address = { host: "127.0.0.1", port: 50053 };
const TELEGRAM_TOKEN_ENV = "OKED_TELEGRAM_BOT_TOKEN";

/** The `self_hosted` section, or what an empty one would hold. */
export function selfHostedOf(settings: Settings): SelfHosted {
  return (
    settings.self_hosted ?? {
      listen: SELF_HOSTED_LISTEN,
      data_file: defaultDataFile(settings.approval.state_file),
      telegram: { bot_token_env: TELEGRAM_TOKEN_ENV },
    }
  );
}

/** The schema of a config file that lies in `folder`. */
export function createSchema(folder: string): z.ZodType<Settings> {
  const path = text.transform((value) => resolvePath(value, folder));

  const oked = section({
    api_url: serviceUrl.default(OKED_API_URL),
    api_key_env: variableName.default("OKED_API_KEY"),
    require_receipt: flag.default(true),
    accept_rule_approvals: flag.default(false),
  });

  const github = section({
    api_url: serviceUrl.default("https://api.github.com"),
    read_token_env: variableName.default("OKED_GITHUB_READ_TOKEN"),
    lookup_timeout_ms: integer(1, 10_000).default(2000),
    wait_ms: integer(0, 5000).default(800),
    repositories: z.array(repositoryGlob).default([]),
    bot_commands: z.array(patternSchema).default([]),
    protected_branches: z.array(branchGlob).default([...DEFAULT_PROTECTED_BRANCHES]),
    default_branches: z.record(repository, branch).default({}),
    enterprise_hosts: z.array(host).default([]),
  });

  const approval = section(
    {
      pending_window_minutes: minutes.default(10),
      grant_valid_minutes: minutes.default(5),
      status_check_timeout_ms: integer(1, 5000).default(1000),
      max_open_per_sandbox: integer(1, 100_000).default(10),
      volatile_headers: z.array(headerName).default([]),
      state_file: path.nullable().prefault(STATE_FILE),
      database_url_env: variableName.optional(),
    },
    { state_file: null },
  ).refine((value) => value.pending_window_minutes + value.grant_valid_minutes <= MAX_APPROVAL_MINUTES, {
    path: ["pending_window_minutes"],
    error: `and grant_valid_minutes must add up to at most ${MAX_APPROVAL_MINUTES}`,
    when: whenSound("pending_window_minutes", "grant_valid_minutes"),
  });

  const group = z.preprocess((value) => value ?? {}, section({ api_key_env: variableName.optional() }));
  const approvers = section({
    default: text,
    sandboxes: z.record(text, text).default({}),
    groups: z.record(text, group).default({}),
  }).superRefine(refuseRespeltGroups);

  const selfHosted = section({
    listen: address.default(SELF_HOSTED_LISTEN),
    public_url: webUrl.optional(),
    data_file: path.optional(),
    telegram: section({
      bot_token_env: variableName.default(TELEGRAM_TOKEN_ENV),
      api_url: serviceUrl.optional(),
    }).prefault({}),
  });

  return section(
    {
      name: text
        .regex(/^[a-z][a-z0-9-]{0,127}$/, "must be lower-case letters, digits and hyphens, a letter first")
        .default("oked-approval"),
      listen: address.prefault("127.0.0.1:50052"),
      oked: oked.prefault({}),
      github: github.prefault({}),
      approval: approval.prefault({}),
      approvers: approvers.prefault({}),
      mcp_endpoints: z.array(hostAndPath).default([]),
      rules: z.array(ruleSchema).default([]),
      self_hosted: selfHosted.optional(),
      tls: section({ cert_file: path, key_file: path }).optional(),
      gateway_auth: section({
        public_key_file: path,
        gateway_id: text.default("openshell"),
        audience: text.optional(),
      }).optional(),
      allow_insecure_transport: flag.default(false),
      http_hooks: text
        .toLowerCase()
        .pipe(z.enum(["auto", "always", "never"]))
        .default("auto"),
      metrics: section({ listen: address.prefault("127.0.0.1:9464") }).optional(),
    },
    { self_hosted: {} },
  )
    .refine(
      (value) =>
        isLoopback(value.listen.host) || value.allow_insecure_transport || (value.tls && value.gateway_auth),
      {
        path: ["listen"],
        error: "is beyond loopback, which needs both tls and gateway_auth, or allow_insecure_transport: true",
        when: whenSound("listen", "allow_insecure_transport"),
      },
    )
    .transform(({ self_hosted, ...rest }) => ({
      ...rest,
      self_hosted: self_hosted && {
        ...self_hosted,
        data_file: self_hosted.data_file ?? defaultDataFile(rest.approval.state_file),
      },
    }))
    .refine((value) => value.self_hosted?.data_file !== value.approval.state_file, {
      path: ["approval", "state_file"],
      error: "must not be the approver's own file (self_hosted.data_file)",
    });
}
