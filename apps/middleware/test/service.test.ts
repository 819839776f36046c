import { spawnSync } from "node:child_process";
import { once } from "node:events";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { runCli } from "@oked-openshell/testkit/server";
import { afterEach, beforeEach, expect, test } from "vitest";

const UNIT = ".config/systemd/user/oked-openshell.service";
const AGENT = "Library/LaunchAgents/ai.oked.openshell.plist";
const ODD_NAME = '50% "R&D" $HOME.yaml';
const SELF_HOSTED = "approvers: { default: a }\nself_hosted: {}\n";

let home: string;
const write = (name, text, mode = 0o644) => writeFileSync(join(home, name), text, { mode });
const read = (name) => readFileSync(join(home, name), "utf8");
const calls = () => read("calls").trim().split("\n");

function service(args, env = {}) {
  return runCli(["service", ...args], {
    cwd: home,
    env: { HOME: home, PATH: `${home}/bin:${process.env.PATH}`, ...env },
  });
}

beforeEach(() => {
  home = realpathSync(mkdtempSync(join(tmpdir(), "oked-service-")));
  mkdirSync(join(home, "bin"));
  write(ODD_NAME, SELF_HOSTED);
  write("bin/systemctl", '#!/bin/sh\necho "$*" >> calls\n', 0o755);
  const states = "print) test -e loaded; exit;; bootstrap) touch loaded;; bootout) rm loaded;;";
  write("bin/launchctl", `#!/bin/sh\ncase $1 in ${states} esac\necho "$1" >> calls\n`, 0o755);
});
afterEach(() => rmSync(home, { recursive: true }));

test("the systemd unit starts before the gateway, and can be removed", async () => {
  expect((await service(["install", "--manager", "systemd", "--config", ODD_NAME])).code).toBe(0);
  expect(read(UNIT)).toContain("Before=openshell-gateway.service");
  expect(read(UNIT)).toContain(` serve "${home}/50%% \\"R&D\\" $$HOME.yaml"\n`);
  expect(calls()).toEqual(
    ["daemon-reload", "enable oked-openshell.service", "restart oked-openshell.service"].map(
      (call) => `--user ${call}`,
    ),
  );

  await service(["uninstall", "--manager", "systemd"]);
  expect(calls().at(-1)).toBe("--user disable --now oked-openshell.service");
  expect(existsSync(join(home, UNIT))).toBe(false);
});

test("the launchd agent has a private log, and a second install replaces the first", async () => {
  await service(["install", "--manager", "launchd"]);
  const first = read(AGENT);
  expect((await service(["install", "--manager", "launchd", "--config", ODD_NAME])).code).toBe(0);
  expect(read(AGENT)).toContain(`<string>${home}/50% "R&#38;D" $HOME.yaml</string>`);
  expect(read(AGENT)).toContain(`<string>${home}/Library/Logs/oked-openshell.log</string>`);
  expect(read(`${AGENT}.bak`)).toBe(first);
  expect(statSync(join(home, "Library/Logs/oked-openshell.log")).mode & 0o777).toBe(0o600);
  expect(calls()).toEqual(["enable", "bootstrap", "bootout", "enable", "bootstrap"]);
});

test("a key that only the shell has is refused, and no key goes into the unit", async () => {
  write("oked-openshell.yaml", 'approvers: { default: a }\noked: { api_url: "http://127.0.0.1:1" }\n');
  const args = ["install", "--manager", "systemd"];
  const refused = await service(args, { OKED_API_KEY: "the-key" });
  expect(refused).toMatchObject({ code: 2, stderr: expect.stringContaining(".config/oked-openshell/env") });
  expect(existsSync(join(home, UNIT))).toBe(false);

  write("secrets", "OKED_API_KEY=the-key\n");
  expect((await service(args, { OKED_OPENSHELL_ENV: "secrets" })).code).toBe(0);
  expect(read(UNIT)).toContain(`Environment=OKED_OPENSHELL_ENV=${home}/secrets\n`);
  expect(read(UNIT)).not.toContain("the-key");
});

test("a service manager's refusal is passed on", async () => {
  write("bin/systemctl", "#!/bin/sh\necho 'Failed to connect to bus' >&2; exit 1\n", 0o755);
  expect(await service(["install", "--manager", "systemd"])).toMatchObject({
    code: 1,
    stderr: '"systemctl --user daemon-reload" failed: Failed to connect to bus\n',
  });
});

test("the unit's second command returns once the port is open", async () => {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  write("oked-openshell.yaml", `${SELF_HOSTED}listen: 127.0.0.1:${server.address().port}\n`);
  const { stdout } = await service(["install", "--manager", "systemd", "--print"]);
  const [, command] = /^ExecStartPost=(.*)/m.exec(stdout);
  const connected = once(server, "connection");
  expect(spawnSync(command, { shell: true, env: { HOME: home } }).status).toBe(0);
  (await connected)[0].destroy();
  server.close();
  expect(existsSync(join(home, UNIT))).toBe(false);
});
