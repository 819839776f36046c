import { neverMatches } from "@oked-openshell/rules";
import {
  type Address,
  type Config,
  formatAddress,
  gatewayBlock,
  isLoopback,
  placeOf,
  type Secrets,
} from "../config/index.ts";
import { PRODUCT, VERSION } from "../version.ts";
import { signInAdvice } from "./sign-in-advice.ts";

function* cautions(config: Config, secrets: Secrets): Iterable<string> {
  const { github, approval } = config;
  if (!secrets.get(github.read_token_env)) {
    const place = placeOf(secrets, github.read_token_env, "github.read_token_env");
    yield `There is no GitHub token, so pushes and most branch writes need a person, cards lack pull request titles, and merges are not pinned to a commit. To change that, set ${place}.`;
  }
  for (const [index, rule] of config.rules.entries()) {
    const reason = neverMatches(rule);
    if (reason)
      yield `${config.file}:${config.lineOf(["rules", index])}: rule "${rule.name}" can never match: ${reason}`;
  }
  if (!isLoopback(config.listen.host) && !config.gateway_auth) {
    yield "Callers are not authenticated, so anyone who can reach this port can ask in any sandbox's name.";
  }
  if (config.self_hosted && approval.database_url_env) {
    yield `The built-in approver serves this process alone. Replicas need one in common: run "${PRODUCT} approver".`;
  }
}

/** What a person reads on stderr at start. */
export function greeting(
  config: Config,
  secrets: Secrets,
  address: Address,
  signInLink: string | undefined,
): string {
  const source = config.file ?? "the default config";
  return [
    `${PRODUCT} ${VERSION} is listening on ${formatAddress(address)}, with ${source}.`,
    ...cautions(config, secrets),
    signInLink ? signInAdvice(signInLink, config) : `Approvals go to ${config.oked.api_url}.`,
    "Add this to OpenShell's gateway.toml, and restart the gateway:",
    `${gatewayBlock(config, address.port)}\n`,
  ].join("\n\n");
}
