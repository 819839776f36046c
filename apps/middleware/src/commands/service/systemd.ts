import { homedir } from "node:os";
import { join } from "node:path";
import { type Launch, type Manager, run } from "./manager.ts";

const UNIT = "oked-openshell.service";
const GATEWAY_UNIT = "openshell-gateway.service";

/** systemd reads JSON's escapes, and expands `%` everywhere. */
const quote = (word: string): string =>
  /^[\w./@+=-]+$/.test(word) ? word : JSON.stringify(word).replaceAll("%", "%%");

/** It also expands `$`, though not in the program's path. */
const commandLine = ([program = "", ...args]: readonly string[]): string =>
  [program, ...args.map((arg) => arg.replaceAll("$", () => "$$"))].map(quote).join(" ");

function render({ command, configFile, env }: Launch): string {
  const environment = Object.entries(env).map(
    ([name, value]) => `Environment=${quote(`${name}=${value}`)}\n`,
  );
  return `[Unit]
Description=Approval gate for OpenShell sandboxes
# The gateway will not start while a registered middleware is down.
Before=${GATEWAY_UNIT}

[Service]
${environment.join("")}ExecStart=${commandLine([...command, "serve", ...(configFile ? [configFile] : [])])}
# Holds the gateway back until the port is open, not only until the process exists.
ExecStartPost=${commandLine([...command, "service", "wait", ...(configFile ? ["--config", configFile] : [])])}
SyslogIdentifier=oked-openshell
Restart=on-failure
RestartSec=2
# A fault in the config does not mend itself.
RestartPreventExitStatus=2

[Install]
WantedBy=default.target ${GATEWAY_UNIT}
`;
}

export function createSystemd(): Manager {
  const systemctl = (...args: string[]): Promise<void> => run("systemctl", "--user", ...args);
  return {
    file: join(process.env["XDG_CONFIG_HOME"] || join(homedir(), ".config"), "systemd/user", UNIT),
    logs: `journalctl --user -u ${UNIT}`,
    render,
    async start() {
      await systemctl("daemon-reload");
      await systemctl("enable", UNIT);
      await systemctl("restart", UNIT);
    },
    stop: () => systemctl("disable", "--now", UNIT),
  };
}
