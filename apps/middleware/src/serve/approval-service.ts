import { createOkedClient, type OkedClient } from "@oked-openshell/client";
import { apiKeyOf, groupNames, type Secrets, type Settings } from "../config/index.ts";
import type { WriteLog } from "../ops/logger.ts";
import { CLIENT } from "../version.ts";

/** OKed or the built-in approver, with a client for each approver group. */
export interface ApprovalService {
  readonly url: string;
  readonly clients: ReadonlyMap<string, OkedClient>;
  /** Only the built-in approver has one. */
  readonly signInLink: string | undefined;
  close(): Promise<void>;
}

export async function openApprovalService(
  settings: Settings,
  secrets: Secrets,
  log: WriteLog,
): Promise<ApprovalService> {
  const builtIn = settings.self_hosted && (await import("./start-approver.ts"));
  const approver = await builtIn?.startBuiltInApprover(settings, secrets, log);
  const url = approver?.url ?? settings.oked.api_url;
  const clients = new Map(
    groupNames(settings).map((group) => {
      const apiKey = approver?.apiKeyFor(group) ?? apiKeyOf(settings, group, secrets);
      return [group, createOkedClient({ apiUrl: url, apiKey, client: CLIENT })];
    }),
  );
  return {
    url,
    clients,
    signInLink: approver?.signInLink(),
    async close() {
      await Promise.all([...clients.values()].map((client) => client.close()));
      await approver?.close();
    },
  };
}
