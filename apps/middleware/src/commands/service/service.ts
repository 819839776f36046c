import {
  copyFileSync,
  existsSync,
  mkdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { delimiter, dirname, isAbsolute, join } from "node:path";
import {
  apiKeyOf,
  type Config,
  databaseUrlOf,
  groupNames,
  loadConfig,
  loadSecrets,
  resolvePath,
} from "../../config/index.ts";
import { causeOf, CommandError, messageOf, UsageError } from "../../errors.ts";
import { linkCommand } from "../../serve/sign-in-advice.ts";
import { createLaunchd } from "./launchd.ts";
import type { Launch, Manager } from "./manager.ts";
import { createSystemd } from "./systemd.ts";

export interface ServiceOptions {
  readonly manager: "systemd" | "launchd";
  readonly config?: string;
  readonly print?: boolean;
}

const MANAGERS = { systemd: createSystemd, launchd: createLaunchd };
/** Settings that are paths, not secrets, and that the gate would miss outside this shell. */
const PASSED_ON = ["OKED_OPENSHELL_ENV", "NODE_EXTRA_CA_CERTS"];

/** Homebrew's real path has the version in it and goes at the next upgrade, so a link in a `bin` is better. */
function nodePath(): string {
  if (!process.execPath.includes("/Cellar/")) return process.execPath;
  const links = (process.env["PATH"] ?? "").split(delimiter).map((folder) => join(folder, "node"));
  const isThisNode = (path: string): boolean =>
    isAbsolute(path) && existsSync(path) && realpathSync(path) === process.execPath;
  return links.find(isThisNode) ?? process.execPath;
}

function launchOf({ file }: Config): Launch {
  const set = PASSED_ON.filter((name) => process.env[name]);
  return {
    command: [nodePath(), ...process.execArgv, realpathSync(process.argv[1] ?? "")],
    configFile: file && resolvePath(file),
    env: Object.fromEntries(set.map((name) => [name, resolvePath(process.env[name] ?? "")])),
  };
}

/** Refuses a service that could not start, or that would lack a secret which works in this shell. */
function checkSecrets(config: Config, { env }: Launch): void {
  const saved = loadSecrets(env);
  const advice = `A service does not get this shell's variables, so its secrets must be in ${saved.file}.`;
  try {
    if (!config.self_hosted) for (const group of groupNames(config)) apiKeyOf(config, group, saved);
    databaseUrlOf(config, saved);
  } catch (error) {
    throw new UsageError(`${messageOf(error)}\n${advice}`);
  }
  for (const name of [config.github.read_token_env, config.self_hosted?.telegram.bot_token_env]) {
    if (name && process.env[name] && !saved.get(name))
      console.error(`The service will run without ${name}. ${advice}`);
  }
}

function write({ file }: Manager, text: string): void {
  try {
    mkdirSync(dirname(file), { recursive: true });
    if (existsSync(file) && readFileSync(file, "utf8") !== text) {
      copyFileSync(file, `${file}.bak`);
      console.log(`Saved the earlier file as ${file}.bak`);
    }
    writeFileSync(file, text);
  } catch (error) {
    throw new CommandError(`Cannot write ${file}: ${causeOf(error)}.`);
  }
  console.log(`Wrote ${file}`);
}

export async function install(options: ServiceOptions): Promise<void> {
  const manager = MANAGERS[options.manager]();
  const config = loadConfig(options.config);
  if (config.listen.port === 0)
    throw new UsageError("A service needs a fixed port for the gateway to call: set listen.");
  const launch = launchOf(config);
  if (options.print) return void process.stdout.write(manager.render(launch));

  checkSecrets(config, launch);
  write(manager, manager.render(launch));
  await manager.start();
  console.log(
    `Started the gate with ${launch.configFile ?? "the default config"}. It starts again at each login.`,
  );
  console.log(`For its output: ${manager.logs}`);
  if (config.self_hosted) console.log(`For a link to the dashboard: ${linkCommand(config)}`);
}

export async function uninstall(options: ServiceOptions): Promise<void> {
  const manager = MANAGERS[options.manager]();
  if (!existsSync(manager.file))
    return console.log(`The service is not installed: there is no ${manager.file}.`);
  await manager.stop();
  rmSync(manager.file);
  console.log(
    `Removed ${manager.file}. The gateway will not start while gateway.toml still registers the gate.`,
  );
}
