import { once } from "node:events";
import { existsSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { signIn } from "@oked-openshell/testkit/browser";
import { createHome, runCli, spawnCli } from "@oked-openshell/testkit/server";
import { startTelegram } from "@oked-openshell/testkit/telegram";
import { expect, onTestFinished, test } from "vitest";

const CONFIG = "approvers: { default: core }\nself_hosted: { listen: 127.0.0.1:0, data_file: team.db }\n";

function setUp(config = CONFIG) {
  const home = createHome();
  onTestFinished(() => rmSync(home, { recursive: true, force: true }));
  writeFileSync(join(home, "team.yaml"), config);
  const cli = (...args) => runCli([...args, "--config", "team.yaml"], { cwd: home });

  async function start(env) {
    const child = spawnCli(["approver", "--config", "team.yaml"], home, { env });
    const exited = once(child, "close");
    const output = { stdout: "", stderr: "" };
    for (const name of ["stdout", "stderr"]) child[name].on("data", (text) => (output[name] += text));
    const kill = async (signal) => (child.kill(signal), (await exited)[0]);
    onTestFinished(() => kill("SIGKILL"));
    await expect.poll(() => output.stderr).toContain("oked.api_url");
    expect(output.stderr).toContain(`approver link --config ${join(realpathSync(home), "team.yaml")}`);
    const link = new URL(/^http\S+/m.exec(output.stderr)[0]);
    return { link: link.href, url: link.origin, output, kill };
  }
  return { home, cli, start };
}

const api = (url, key, path, body) =>
  fetch(`${url}/api/v1/${path}`, {
    headers: { authorization: `Bearer ${key}` },
    ...(body && { method: "POST", body: JSON.stringify(body) }),
  });

async function ask(url, key, action, fields = {}) {
  await (await api(url, key, "approve", { action, fields })).body.cancel();
  return (await (await api(url, key, "pending")).json())[0].id;
}

const post = (url, { headers }, path, body) =>
  fetch(`${url}/dashboard/${path}`, {
    method: "POST",
    headers: { ...headers, origin: url },
    body: JSON.stringify(body),
  });

test("people and keys change while the service runs, and the change holds at once", async () => {
  const { cli, start } = setUp();
  const { url, output, kill } = await start();
  const key = (await cli("approver", "keys", "issue", "--label", "gate one")).stdout.trim();
  const added = await cli("approver", "people", "add", "Dana Scully");
  expect(added.stderr).toMatch(/people remove owner --config \S+team\.yaml/);
  const dana = await signIn(added.stdout.trim());
  expect((await dana.decide(await ask(url, key, "deploy the secret plan"), "approved")).status).toBe(200);

  expect((await cli("approver", "people", "list")).stdout).toMatch(
    /^Dana Scully +core\nowner +every group$/m,
  );
  await cli("approver", "people", "remove", "dana scully");
  expect((await dana.call("me")).status).toBe(401);

  const { stdout: table } = await cli("approver", "keys", "list");
  expect(table).toMatch(/core .* gate one/);
  await cli("approver", "keys", "revoke", /key_\w+/.exec(table)[0]);
  expect((await api(url, key, "pending")).status).toBe(401);

  expect(await kill("SIGTERM")).toBe(0);
  const events = output.stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line).event);
  expect(events).toEqual([
    "approver_start",
    "approver_signed_in",
    "approver_decided",
    "approver_refused",
    "approver_refused",
    "stop",
  ]);
  for (const secret of [key, "secret plan", "sign-in="]) expect(output.stdout + table).not.toContain(secret);
});

test("approvals, sessions and the chain survive kill -9, and the export verifies", async () => {
  const { cli, start, home } = setUp();
  const key = (await cli("approver", "keys", "issue")).stdout.trim();
  const first = await start();
  const owner = await signIn(first.link);
  const [decided, open] = [await ask(first.url, key, "a"), await ask(first.url, key, "b")];
  const late = await ask(first.url, key, "c", { Deadline: new Date(Date.now() + 1000).toISOString() });
  await owner.decide(decided, "approved");
  await first.kill("SIGKILL");

  const { url } = await start();
  const decisionOf = async (id) => (await (await api(url, key, `receipts/${id}`)).json()).body?.decision;
  await expect.poll(() => decisionOf(late)).toBe("timed_out");
  expect([await decisionOf(decided), await decisionOf(open)]).toEqual(["approved", undefined]);
  expect((await post(url, owner, `approvals/${open}`, { decision: "denied" })).status).toBe(200);

  expect(await cli("export")).toMatchObject({ code: 0, stderr: "Wrote 3 receipts to receipts.zip.\n" });
  const published = await fetch(`${url}/.well-known/oked-receipt-keys.json`);
  writeFileSync(join(home, "keys.json"), await published.text());
  const verified = await runCli(["verify", "receipts.zip", "--keys", "keys.json"], { cwd: home });
  expect(verified).toMatchObject({ code: 0, stdout: expect.stringMatching(/^Verified/m) });
});

test("two processes on one file give each approval one receipt, and both answer with it", async () => {
  const { cli, start } = setUp();
  const servers = await Promise.all([start(), start()]);
  const [one, two] = servers.map(({ url }) => url);
  const key = (await cli("approver", "keys", "issue")).stdout.trim();
  const owner = await signIn(servers[0].link);
  for (let seq = 1; seq <= 5; seq++) {
    const held = await api(one, key, "approve", { action: "race" });
    const path = `approvals/${(await owner.nextCard()).id}`;
    const replies = await Promise.all([
      post(two, owner, path, { decision: "approved" }),
      post(one, owner, path, { decision: "denied" }),
    ]);
    expect(replies.map(({ status }) => status).sort((a, b) => a - b)).toEqual([200, 409]);
    expect((await held.json()).receipt.body).toMatchObject({
      seq,
      decision: replies[0].ok ? "approved" : "denied",
    });
  }
});

test("the built command sends a card to Telegram, and takes the decision from it", async () => {
  const telegram = await startTelegram();
  onTestFinished(() => telegram.close());
  const { cli, start } = setUp(
    CONFIG.replace("team.db", `team.db, telegram: { api_url: "${telegram.url}" }`),
  );
  const key = (await cli("approver", "keys", "issue")).stdout.trim();
  const { url } = await start({ OKED_TELEGRAM_BOT_TOKEN: telegram.token });
  telegram.say(42, `/start ${(await cli("approver", "telegram-code", "owner")).stdout.trim()}`);
  await expect.poll(() => telegram.messages(42)).toHaveLength(1);

  const held = await api(url, key, "approve", { action: "deploy" });
  await expect.poll(() => telegram.messages(42)).toHaveLength(2);
  const card = telegram.messages(42)[1];
  await telegram.press(42, card, card.buttons.find(({ text }) => text.includes("Deny")).callback_data);
  expect((await held.json()).receipt.body).toMatchObject({ decision: "denied" });
});

test("with no config, the commands use the default file and address", async () => {
  const { home } = setUp();
  const cli = (...args) => runCli(args, { env: { HOME: home } });
  expect(await cli("approver", "link")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("--config"),
  });
  const added = await cli("approver", "people", "add", "Sam", "--group", "typo");
  expect(added.stdout).toMatch(/^http:\/\/127\.0\.0\.1:50053\/#sign-in=[\w-]{43}\n$/);
  expect(added.stderr).toContain('"typo" is a new group');
  expect(existsSync(join(home, ".local/state/oked-openshell/approver.db"))).toBe(true);
  expect((await cli("approver", "telegram-code", "sam")).stdout).toMatch(/^[0-9A-Z]{16}\n$/);

  await cli("approver", "keys", "issue", "--group", "core");
  expect((await cli("approver", "people", "add", "Dana")).stderr).toContain("Added Dana, for core.");
});

test("a mistake gets one sentence, and harms nothing", async () => {
  const { cli, home } = setUp();
  await cli("approver", "people", "add", "Sam");
  const mistakes = [
    ["approver people add SAM", 2, "already a person"],
    ["approver link", 2, "The people are: Sam."],
    ["approver keys revoke key_1", 2, "No key has that id"],
    ["approver peopel", 2, "is not a command"],
    ["export team.yaml", 2, "already exists"],
    ["export --group nope", 2, "No group is named"],
    ["export missing/r.zip", 1, "folder does not exist"],
  ];
  for (const [line, code, words] of mistakes) {
    expect(await cli(...String(line).split(" "))).toMatchObject({
      code,
      stdout: "",
      stderr: expect.stringContaining(words),
    });
  }
  expect(readFileSync(join(home, "team.yaml"), "utf8")).toBe(CONFIG);
});
