import { createOkedClient, type OkedClient } from "@oked-openshell/client";
import { apiKeyOf, approverOptions, groupNames, type Secrets, type Settings } from "../config/index.ts";
import { codeOf, CommandError, messageOf, UsageError } from "../errors.ts";
import { cannotListen } from "../listen.ts";
import type { WriteLog } from "../ops/logger.ts";
import { CLIENT } from "../version.ts";

type Approver = Awaited<ReturnType<typeof import("@oked-openshell/approver").startApprover>>;

/** OKed or the built-in approver, with a client for each approver group. */
export interface ApprovalService {
  readonly url: string;
  readonly clients: ReadonlyMap<string, OkedClient>;
  /** Only the built-in approver has one. */
  readonly signInLink: string | undefined;
  close(): Promise<void>;
}

function explain(error: unknown, options: ReturnType<typeof approverOptions>): CommandError {
  const isListening =
    error instanceof Error && "syscall" in error && /listen|getaddrinfo/.test(String(error.syscall));
  if (isListening) return cannotListen(options.listen, "self_hosted.listen", error);
  return new UsageError(
    codeOf(error)
      ? `The approver's file ${options.dataFile} cannot be used (${messageOf(error)}).`
      : messageOf(error),
  );
}

async function startBuiltIn(settings: Settings, secrets: Secrets, log: WriteLog): Promise<Approver> {
  const options = approverOptions(settings, secrets);
  const { startApprover } = await import("@oked-openshell/approver");
  return startApprover({ ...options, log }).catch((error: unknown) => {
    throw explain(error, options);
  });
}

export async function openApprovalService(
  settings: Settings,
  secrets: Secrets,
  log: WriteLog,
): Promise<ApprovalService> {
  const approver = settings.self_hosted && (await startBuiltIn(settings, secrets, log));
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
