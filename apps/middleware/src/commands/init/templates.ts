// examples/github-demo holds what these give. To refresh it, delete its four files and run `init` there.
import { gatewayBlock, type Settings } from "../../config/index.ts";

export const FILES = {
  config: "oked-openshell.yaml",
  gateway: "gateway.toml",
  policy: "policy.yaml",
  profile: "provider-profile.yaml",
} as const;

export const CONFIG = `# The gate's config. Secrets never go here: they come from the environment,
# or from NAME=value lines in ~/.config/oked-openshell/env.
name: oked-approval
listen: 127.0.0.1:50052

# The built-in approver: decide in your browser, with no account.
# To use OKed, remove this section and run \`oked init --key-only\`.
self_hosted:
  listen: 127.0.0.1:50053

approvers:
  default: core-team

github:
  # A token of the gate's own, with read access to Metadata, Pull requests, Issues and Contents.
  # Without one, every push needs a person and no merge is pinned to the commit on its card.
  read_token_env: OKED_GITHUB_READ_TOKEN
  # A write to any other repository needs a person.
  # repositories: ["acme/*"]

# A rule replaces the built-in tier of what it matches. Try one with \`oked-openshell explain\`.
# rules:
#   - name: protect-main
#     host: api.github.com
#     when: [{ field: base, op: eq, value: main }]
#     tier: high_stakes
`;

/** The API, git, and release assets. */
const GITHUB_HOSTS = ["api.github.com", "github.com", "uploads.github.com"];
const BINARIES = ["/usr/bin/gh", "/usr/bin/git", "/usr/bin/curl"];

const indent = (lines: readonly string[], depth: number): string =>
  lines.map((line) => " ".repeat(depth) + line).join("\n");

const endpointLines = (hosts: readonly string[]): string[] =>
  hosts.flatMap((host) => [
    `- host: ${host}`,
    "  port: 443",
    "  protocol: rest",
    "  enforcement: enforce",
    "  access: full",
    "  allow_encoded_slash: true",
  ]);

const gateway = (
  settings: Settings,
): string => `# Add the middleware block to the gateway's own gateway.toml, or use this file if it has none.
# Start the gate first: the gateway will not start while a registered middleware is down.
[openshell]
version = 2

${gatewayBlock(settings)}
`;

const policy = (
  name: string,
  hosts: readonly string[],
): string => `# \`openshell policy set\` replaces a sandbox's whole policy. Copy in the other sections and rules
# that yours has (\`openshell policy get SANDBOX --base\`), such as the one for your model's API.
version: 1

network_policies:
  github:
    name: github
    # Every method is admitted here, and the gate then decides which requests need a person.
    # allow_encoded_slash is for gh and Octokit, which send "heads%2Fmain".
    endpoints:
${indent(endpointLines(hosts), 6)}
    # Real paths, as \`readlink -f\` gives them in the sandbox. A symlink or a script never matches.
    binaries:
${indent(
  BINARIES.map((path) => `- path: ${path}`),
  6,
)}
      # A choice: oked-wait and Octokit need Node, but admitting Node admits every Node program.
      # Their writes still go through the gate.
      # - path: /usr/bin/node

network_middlewares:
  approval:
    middleware: ${name}
    # Keep this the highest order, so that nothing can change a request after a yes.
    order: 1000
    on_error: fail_closed
    endpoints:
      include:
${indent(
  hosts.map((host) => `- ${host}`),
  8,
)}
`;

const profile = (
  hosts: readonly string[],
): string => `# Says where OpenShell may send the agent's GitHub token. It also opens these hosts for writes,
# so attach it only to sandboxes whose policy sends them through the gate.
id: github-gated
display_name: GitHub, behind an approval gate
description: The API, git over HTTPS and release uploads
category: source_control
credentials:
  - name: api_token
    description: The agent's GitHub token
    env_vars: [GITHUB_TOKEN, GH_TOKEN]
    required: true
    auth_style: bearer
    header_name: authorization
discovery:
  credentials: [api_token]
endpoints:
${indent(endpointLines(hosts), 2)}
binaries: [${BINARIES.join(", ")}]
`;

/** The text of each file, by name. */
export function filesFor(settings: Settings): Record<string, string> {
  const { enterprise_hosts } = settings.github;
  // An Enterprise Server's token is not one to send to github.com.
  const hosts = enterprise_hosts.length > 0 ? enterprise_hosts : GITHUB_HOSTS;
  return {
    [FILES.config]: CONFIG,
    [FILES.gateway]: gateway(settings),
    [FILES.policy]: policy(settings.name, hosts),
    [FILES.profile]: profile(hosts),
  };
}
