import { appendFileSync, chmodSync, mkdirSync } from "node:fs";
import { homedir, userInfo } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type Launch, type Manager, run } from "./manager.ts";

const LABEL = "ai.oked.openshell";
/** launchd gives a service 20 s to exit, and refuses to load it again until it has. */
const UNLOAD_POLLS = 100;
const UNLOAD_POLL_MS = 250;

const escape = (text: string): string => text.replace(/[&<>]/g, (found) => `&#${found.charCodeAt(0)};`);
const string = (text: string): string => `<string>${escape(text)}</string>`;

function render({ command, configFile, env }: Launch, logFile: string): string {
  const args = [...command, "serve", ...(configFile ? [configFile] : [])];
  const variables = Object.entries(env).map(([name, value]) => `<key>${name}</key>${string(value)}`);
  return `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
  <key>Label</key>${string(LABEL)}
  <key>ProgramArguments</key>
  <array>
    ${args.map(string).join("\n    ")}
  </array>
  <key>EnvironmentVariables</key><dict>${variables.join("")}</dict>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><true/>
  <key>ProcessType</key><string>Interactive</string>
  <key>StandardOutPath</key>${string(logFile)}
  <key>StandardErrorPath</key>${string(logFile)}
</dict>
</plist>
`;
}

export function createLaunchd(): Manager {
  const file = join(homedir(), "Library/LaunchAgents", `${LABEL}.plist`);
  const logFile = join(homedir(), "Library/Logs/oked-openshell.log");
  const domain = `gui/${userInfo().uid}`;
  const target = `${domain}/${LABEL}`;
  const isLoaded = (): Promise<boolean> =>
    run("launchctl", "print", target).then(
      () => true,
      () => false,
    );

  async function stop(): Promise<void> {
    if (!(await isLoaded())) return;
    // bootout can report a failure while the service is still on its way out.
    const failure = await run("launchctl", "bootout", target).catch((error: unknown) => error);
    for (let polls = 0; polls < UNLOAD_POLLS; polls++) {
      if (!(await isLoaded())) return;
      await sleep(UNLOAD_POLL_MS);
    }
    if (failure) throw failure;
  }

  return {
    file,
    logs: `tail ${logFile}`,
    render: (launch) => render(launch, logFile),
    async start() {
      // The approver's sign-in link goes there, and launchd would let everyone read the file.
      mkdirSync(dirname(logFile), { recursive: true });
      appendFileSync(logFile, "");
      chmodSync(logFile, 0o600);
      await stop();
      await run("launchctl", "enable", target);
      await run("launchctl", "bootstrap", domain, file);
    },
    stop,
  };
}
