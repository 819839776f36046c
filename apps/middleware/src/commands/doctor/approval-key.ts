import { createOkedClient, ServiceError } from "@oked-openshell/client";
import { createFinding } from "@oked-openshell/policy-check";
import { apiKeyOf, type Config, type Secrets } from "../../config/index.ts";
import { UsageError } from "../../errors.ts";
import { CLIENT } from "../../version.ts";
import { placeIn } from "./config.ts";
import type { Outcome } from "./report.ts";

export async function tryKey(config: Config, group: string, secrets: Secrets): Promise<Outcome> {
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
