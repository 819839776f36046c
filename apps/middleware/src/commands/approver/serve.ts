import { formatAddress, isLoopback, loadConfig, loadSecrets, selfHostedOf } from "../../config/index.ts";
import { createStdoutLogger } from "../../ops/logger.ts";
import { nextStopSignal, shutDown } from "../../serve/shutdown.ts";
import { approverCommand, signInAdvice } from "../../serve/sign-in-advice.ts";
import { startBuiltInApprover } from "../../serve/start-approver.ts";
import { PRODUCT, VERSION } from "../../version.ts";
import type { ConfigOption } from "./index.ts";

/** Runs the approver with no gate, until SIGTERM or SIGINT. */
export async function serve(options: ConfigOption): Promise<never> {
  const stopSignal = nextStopSignal();
  const config = loadConfig(options.config);
  const { listen, data_file, public_url } = selfHostedOf(config);
  const logger = createStdoutLogger();
  const approver = await startBuiltInApprover(config, loadSecrets(), logger.log);
  const address = formatAddress({ ...listen, port: approver.port });
  const isExposed = !isLoopback(listen.host) && !public_url?.startsWith("https:");

  console.error(
    [
      `The ${PRODUCT} ${VERSION} approver is listening on ${address}, with its data in ${data_file}.`,
      isExposed &&
        "It speaks plain HTTP beyond loopback. Put a TLS proxy in front, and set self_hosted.public_url.",
      signInAdvice(approver.signInLink(), config),
      `Give each gate ${approver.dashboardUrl} as its oked.api_url, and a key from: ${approverCommand("keys issue", config)}\n`,
    ]
      .filter(Boolean)
      .join("\n\n"),
  );
  logger.log("approver_start", {
    listen: address,
    port: approver.port,
    url: approver.dashboardUrl,
    dataFile: data_file,
  });

  // A held call may last for minutes and its approval outlives it, so there is nothing to drain.
  return shutDown({ drain: async () => {}, close: () => approver.close() }, logger, await stopSignal);
}
