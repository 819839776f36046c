// Tries the config's secrets on the services that they are for. Nothing is written, and no card is raised.
import { createFinding, type Finding } from "@oked-openshell/policy-check";
import { approverOptions, type Config, databaseUrlOf, groupNames, loadSecrets } from "../../config/index.ts";
import { messageOf, UsageError } from "../../errors.ts";
import { tryKey } from "./approval-key.ts";
import { placeIn } from "./config.ts";
import { tryToken } from "./github-token.ts";
import type { Outcome } from "./report.ts";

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
  const faultsIn = (read: () => unknown, ...path: string[]): Outcome[] => {
    try {
      read();
      return [];
    } catch (error) {
      return unusable(error, ...path);
    }
  };
  const groups = config.self_hosted ? [] : groupNames(config);
  const outcomes = await Promise.all([
    ...groups.map((group) => tryKey(config, group, secrets)),
    tryToken(config, secrets).catch((error) => unusable(error, "github", "read_token_env")),
  ]).then((each) => each.flat());
  outcomes.push(
    ...faultsIn(() => databaseUrlOf(config, secrets), "approval", "database_url_env"),
    ...faultsIn(() => config.self_hosted && approverOptions(config, secrets), "self_hosted", "telegram"),
  );
  return {
    findings: outcomes.filter((outcome) => typeof outcome !== "string"),
    notes: outcomes.filter((outcome) => typeof outcome === "string"),
  };
}
