import { type Approver, ApproverError, startApprover } from "@oked-openshell/approver";
import { approverOptions, type Secrets, type Settings } from "../config/index.ts";
import { UsageError } from "../errors.ts";
import { cannotListen } from "../listen.ts";
import type { WriteLog } from "../ops/logger.ts";

/** Starts the built-in approver as the config says. A bad file or a taken port gets one sentence. */
export async function startBuiltInApprover(
  settings: Settings,
  secrets: Secrets,
  log: WriteLog,
): Promise<Approver> {
  const options = approverOptions(settings, secrets);
  try {
    return await startApprover({ ...options, log });
  } catch (error) {
    if (error instanceof ApproverError) throw new UsageError(error.message);
    const isSystemError = error instanceof Error && "syscall" in error;
    throw isSystemError ? cannotListen(options.listen, "self_hosted.listen", error) : error;
  }
}
