import { type Command, Option } from "commander";
import { CONFIG_OPTION } from "../options.ts";
import type { ServiceOptions } from "./service.ts";

function managerOption(): Option {
  return new Option("--manager <name>", "the service manager")
    .choices(["systemd", "launchd"])
    .default(process.platform === "darwin" ? "launchd" : "systemd");
}

export function registerService(program: Command): void {
  const service = program.command("service").description("keep the gate running, under systemd or launchd");
  service
    .command("install")
    .description("install and start a systemd user unit or a launchd agent")
    .option(...CONFIG_OPTION)
    .option("--print", "print the unit or the agent, and change nothing")
    .addOption(managerOption())
    .action(async (options: ServiceOptions) => (await import("./service.ts")).install(options));
  service
    .command("uninstall")
    .description("stop and remove it; the config and the state stay")
    .addOption(managerOption())
    .action(async (options: ServiceOptions) => (await import("./service.ts")).uninstall(options));
  service
    .command("wait", { hidden: true })
    .description("wait until the gate listens, as the unit does before it lets the gateway start")
    .option(...CONFIG_OPTION)
    .action(async ({ config }: ServiceOptions) => (await import("./wait.ts")).waitForGate(config));
}
