// Builds the gate from a config, and serves it. Nothing is decided here.
import { createGate } from "@oked-openshell/gate";
import { createGithubFacts } from "@oked-openshell/github-facts";
import { ENTRY_TTL_MS } from "@oked-openshell/retry-state";
import { compileRules } from "@oked-openshell/rules";
import { createBudget } from "../budget.ts";
import { classifyOptions, type Config, createGroupOf, formatAddress, gateSettings } from "../config/index.ts";
import { githubOptions, groupNames, loadConfig, loadSecrets } from "../config/index.ts";
import { startGrpcServer } from "../grpc/server.ts";
import { createNegotiation } from "../hooks/negotiation.ts";
import { createStreamingHook } from "../hooks/streaming.ts";
import { createUnaryHook } from "../hooks/unary.ts";
import { LIMITS } from "../limits.ts";
import { startEndpoints } from "../ops/endpoints.ts";
import { createStdoutLogger, type Fields, type Logger, type WriteLog } from "../ops/logger.ts";
import { CLIENT } from "../version.ts";
import { openApprovalService } from "./approval-service.ts";
import { loadAuthenticate, readTls } from "./credentials.ts";
import { greeting } from "./greeting.ts";
import { nextStopSignal, type Running, shutDown } from "./shutdown.ts";
import { openStore } from "./store.ts";
import { capYoungGeneration } from "./young-generation.ts";

function summarize(config: Config): Fields {
  const { approval } = config;
  return {
    client: CLIENT,
    name: config.name,
    approverGroups: groupNames(config),
    rules: config.rules.length,
    pendingWindowMinutes: approval.pending_window_minutes,
    grantValidMinutes: approval.grant_valid_minutes,
    entryTtlMinutes: ENTRY_TTL_MS / 60_000,
    stateFile: approval.database_url_env ? null : approval.state_file,
  };
}

async function start(config: Config, logger: Logger): Promise<Running> {
  const secrets = loadSecrets();
  const tls = readTls(config);
  const authenticate = await loadAuthenticate(config);
  const metrics = config.metrics && (await import("../ops/metrics.ts")).createMetrics();
  const log: WriteLog = (event, fields) => {
    logger.log(event, fields);
    metrics?.observe(event, fields);
  };

  const lookups = githubOptions(config, secrets);
  const github = createGithubFacts({ ...lookups, onLookup: (lookup) => log("github_lookup", { ...lookup }) });
  const store = openStore(config, secrets, log);
  const service = await openApprovalService(config, secrets, log);
  const classifier = classifyOptions(config);
  const gate = createGate({
    settings: gateSettings(config),
    classifier,
    rules: compileRules(config.rules),
    groupOf: createGroupOf(config),
    clients: service.clients,
    github,
    store,
    log,
  });

  const memory = createBudget(LIMITS.memoryBytes);
  const room = { memory, disk: createBudget(LIMITS.spoolBytes), maxSpooledBytes: LIMITS.spooledBodyBytes };
  const handlers = {
    ...createNegotiation(config, log),
    evaluate: createUnaryHook(gate, log),
    hook: createStreamingHook({ gate, log, requestOptions: classifier, ...room }),
  };

  // Every port is ours before the gate adopts approvals, so a second copy fails without touching any.
  let isServing = false;
  const server = await startGrpcServer({
    listen: config.listen,
    tls,
    authenticate,
    handlers,
    memory,
    limits: LIMITS,
    log,
  });
  const endpoints =
    config.metrics &&
    metrics &&
    (await startEndpoints({ ...config.metrics, metrics, logger, store, isServing: () => isServing }));
  const restoredEntries = await gate.start();
  isServing = true;

  console.error(greeting(config, secrets, server.address, service.signInLink));
  log("start", {
    ...summarize(config),
    listen: formatAddress(server.address),
    port: server.address.port,
    metricsPort: endpoints?.port ?? null,
    okedApi: service.url,
    githubEnrichment: lookups.token !== undefined,
    restoredEntries,
  });

  return {
    drain(ms) {
      isServing = false;
      return server.drain(ms);
    },
    async close() {
      await gate.close();
      await Promise.all([service.close(), github.close(), store.close()]);
    },
  };
}

/** Runs the gate until SIGTERM or SIGINT, then drains it and exits. */
export async function serve(file: string | undefined): Promise<never> {
  const stopSignal = nextStopSignal();
  const config = loadConfig(file);
  const logger = createStdoutLogger();
  const running = await start(config, logger);
  capYoungGeneration();
  return shutDown(running, logger, await stopSignal);
}
