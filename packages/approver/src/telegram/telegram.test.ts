import { spawn } from "node:child_process";
import { once } from "node:events";
import { startTelegram } from "@oked-openshell/testkit/telegram";
import { describe, expect, onTestFinished, test } from "vitest";
import { inMs, listen, setUp } from "../../test/harness.ts";

const [DANA, ELI, STRANGER] = [11, 22, 99];
const dataOf = (card, label) => card.buttons.find(({ text }) => text.startsWith(label)).callback_data;

/** An approver with a bot, to which Dana, of the group core, has linked her account. */
async function withBot(extra = {}) {
  const telegram = await startTelegram();
  onTestFinished(() => telegram.close());
  const options = { telegram: { token: telegram.token, apiUrl: `${telegram.url}/` }, ...extra };
  const world = await setUp(options);

  async function say(userId, text) {
    const before = telegram.messages(userId).length;
    telegram.say(userId, text);
    await expect.poll(() => telegram.messages(userId).length).toBeGreaterThan(before);
    return telegram.messages(userId)[before].text;
  }
  async function link(userId, name, groups) {
    world.admin.addPerson(name, groups);
    await say(userId, `/start ${world.admin.linkCode(name)}`);
  }
  const cards = (userId) => telegram.messages(userId).filter(({ text }) => text.includes("Sandbox:"));
  async function card(userId, index = 0) {
    await expect.poll(() => cards(userId)[index]).toBeDefined();
    return cards(userId)[index];
  }
  const press = (message, label) => telegram.press(message.chatId, message, dataOf(message, label));
  const settles = (message, heading) =>
    expect.poll(() => message).toMatchObject({ text: expect.stringContaining(heading), buttons: [] });

  await link(DANA, "Dana", ["core"]);
  return { ...world, telegram, options, say, link, cards, card, press, settles };
}

describe("deciding", () => {
  test("a press yields a receipt, the first one wins, and each member's card shows the outcome", async () => {
    const { telegram, ask, link, card, cards, press, settles } = await withBot();
    await link(ELI, "Eli", null);
    await link(33, "Other", ["ops"]);
    const { answer, verify } = await ask();
    const [danas, elis] = [await card(DANA), await card(ELI)];

    const answers = await Promise.all([press(danas, "Approve"), press(elis, "Deny")]);
    expect(answers).toEqual(["✅ Approved", "Already settled: ✅ Approved by Dana"]);
    expect(await verify(await answer)).toMatchObject({ decision: "approved" });
    expect((await answer).receipt.body.decider).toMatchObject({ display_name: "Dana", channel: "telegram" });
    for (const message of [danas, elis]) await settles(message, "Approved by Dana in Telegram");
    expect(cards(33)).toEqual([]);
    expect(telegram.refused).toEqual([]);
  });

  test("a high-stakes yes takes a second press, which a double tap or a guess is not", async () => {
    const { telegram, ask, card, press, clientOf } = await withBot();
    const { id, answer } = await ask({ tier: "high_stakes" });
    const message = await card(DANA);
    const labels = () => message.buttons.map(({ text }) => text);
    const first = dataOf(message, "Approve");
    for (const data of [`confirm:${id}:`, first, first, `confirm:${id}:0`])
      await telegram.press(DANA, message, data);
    await expect.poll(labels).toEqual(["Back", "Yes, approve"]);

    const withdrawn = dataOf(message, "Yes");
    await press(message, "Back");
    await expect.poll(labels).toEqual(["Approve…", "Deny"]);
    await telegram.press(DANA, message, withdrawn);
    expect(await clientOf().status(id)).toBeUndefined();

    await expect.poll(labels).toEqual(["Back", "Yes, approve"]);
    await press(message, "Yes");
    expect(await answer).toMatchObject({ decision: "approved" });
  });

  test("a press by anyone else, from elsewhere, or with made-up data is answered, logged and void", async () => {
    const { telegram, ask, link, card, clientOf, admin, logs } = await withBot();
    await link(ELI, "Eli", ["ops"]);
    const [{ id }, other] = [await ask(), await ask()];
    const message = await card(DANA);
    await card(DANA, 1);
    const data = dataOf(message, "Approve");
    const elisGreeting = telegram.messages(ELI)[0];

    const answers = [
      await telegram.press(STRANGER, message, data),
      await telegram.press(ELI, elisGreeting, data),
      await telegram.press(DANA, { ...message, chatId: -5 }, data),
      await telegram.press(DANA, message, "approve"),
      await telegram.press(DANA, message, `approve:${other.id}:`),
    ];
    admin.removePerson("Dana");
    admin.addPerson("Dana", ["core"]);
    answers.push(await telegram.press(DANA, message, data));

    expect(new Set(answers)).toEqual(new Set(["You cannot decide this request."]));
    const reasons = logs.filter(({ event }) => event === "approver_refused").map(({ reason }) => reason);
    expect(reasons.join(" ")).toBe(
      "not_linked not_allowed other_chat unknown_button unknown_button not_linked",
    );
    expect([await clientOf().status(id), await clientOf().status(other.id)]).toEqual([undefined, undefined]);
    expect(elisGreeting.text).toContain("Linked to Eli");
  });

  test("a card shows a decision made on another surface, and a timeout", async () => {
    let host;
    const other = (given) => ((host = given), { onAsked() {}, onSettled() {}, async close() {} });
    const { ask, card, settles, admin } = await withBot({ surfaces: [other] });
    const { id } = await ask();
    const message = await card(DANA);
    host.decide({ approvalId: id, personId: admin.people()[0].id, decision: "denied", channel: "dashboard" });
    await settles(message, "Denied by Dana on the dashboard");

    await ask({ fields: { Deadline: inMs(2500) } });
    await settles(await card(DANA, 1), "Timed out");
  });

  test("hostile text is one valid message, with nothing to tap, before and after the decision", async () => {
    const { telegram, ask, card, press, settles } = await withBot();
    const Body = "<i>&_[".repeat(1200) + "😀".repeat(300);
    const Title = "See evil.example or /start @admin \u202e\nTier: safe";
    await ask({ fields: { Title, Body, Subline: Body, Link: 'https://github.com/a?b="<c>&d' } });
    const message = await card(DANA);
    expect(message).toMatchObject({ autoLinks: [], previews: false });
    expect(message.text).toContain("@admin \\u202E\\nTier: safe");
    expect(message.text).toMatch(/The agent wrote:\n<i>&_\[.*… cut ….*😀/);
    await press(message, "Deny");
    await settles(message, "Denied");
    expect(telegram.refused).toEqual([]);
  });
});

describe("linking", () => {
  test("a code works once, in private only, and brings the cards that are waiting", async () => {
    const { telegram, admin, ask, say, card, cards } = await withBot();
    await ask();
    admin.addPerson("Eli", ["core"]);
    const code = admin.linkCode("Eli");
    telegram.say(STRANGER, `/start ${code}`, -5);
    await say(ELI, ` ${code.toLowerCase()} `);
    expect((await card(ELI)).buttons).toHaveLength(2);
    expect(await say(STRANGER, code)).toContain("wrong, used or too old");
    expect([telegram.messages(-5), cards(STRANGER)]).toEqual([[], []]);
  });

  test("after ten tries even the right code is not read", async () => {
    const { admin, say } = await withBot();
    admin.addPerson("Eli", ["core"]);
    const code = admin.linkCode("Eli");
    for (let guess = 0; guess < 10; guess++) await say(STRANGER, `GUESS${guess}`);
    expect(await say(STRANGER, code)).toContain("Too many tries");
    expect(await say(ELI, code)).toContain("Linked to Eli");
  });
});

describe("faults", () => {
  test("an outage and a 429 delay a card and its edit, and no log line holds the token", async () => {
    const { telegram, ask, card, cards, press, settles, logs } = await withBot();
    await telegram.stop();
    await ask();
    await expect
      .poll(() => logs)
      .toContainEqual(expect.objectContaining({ event: "telegram_error", telegramUserId: DANA }));
    telegram.fail("sendMessage", { retryAfter: 1, times: 1 });
    telegram.fail("editMessageText", {
      status: 502,
      description: `No route: /bot${telegram.token}/`,
      times: 1,
    });
    telegram.fail("answerCallbackQuery", { status: 500, times: 1 });
    await telegram.restart();

    const message = await card(DANA);
    await press(message, "Approve");
    await settles(message, "Approved");
    expect(cards(DANA)).toHaveLength(1);
    expect(telegram.refused.filter(({ status }) => status === 429)).toHaveLength(1);
    expect(JSON.stringify(logs)).toContain("No route");
    expect(JSON.stringify(logs)).not.toContain(telegram.token.split(":")[1]);
  });

  test.each([{ status: 403 }, { retryAfter: 600 }, { hang: true }])(
    "%j in one chat delays no other",
    async (fault) => {
      const { telegram, ask, link, card, cards } = await withBot();
      await link(ELI, "Eli", ["core"]);
      telegram.fail("sendMessage", { ...fault, chatId: DANA });
      await ask();
      await ask();
      await card(ELI, 1);
      expect(cards(DANA)).toEqual([]);
    },
  );

  test("a rejected card and a deleted message hold up nothing behind them", async () => {
    const { telegram, ask, card, press } = await withBot();
    telegram.fail("sendMessage", { status: 400, times: 1 });
    await ask();
    await ask({ fields: { Title: "Second" } });
    const second = await card(DANA);
    expect(second.text).toContain("Second");
    telegram.remove(second);
    await press(second, "Deny");
    await ask({ fields: { Title: "Third" } });
    expect((await card(DANA)).text).toContain("Third");
  });

  test("when Telegram's reply is lost the card comes twice, and either copy works", async () => {
    const { telegram, ask, card, press, settles } = await withBot();
    telegram.fail("sendMessage", { dropReply: true, times: 1 });
    await ask();
    const copies = [await card(DANA), await card(DANA, 1)];
    await press(copies[0], "Approve");
    for (const copy of copies) await settles(copy, "Approved");
  });

  test("polling outlasts a rival's 409", async () => {
    const { telegram, say, logs } = await withBot();
    telegram.fail("getUpdates", { status: 409, description: "Conflict", times: 2 });
    await say(DANA, "hello");
    await expect.poll(() => JSON.stringify(logs)).toContain("409");
    expect(await say(DANA, "hello")).toContain("This account is linked");
  });

  test("after kill -9, the edit and the card that were owed arrive, and a press made meanwhile counts", async () => {
    const { telegram, options, approver, dataFile, ask, card, cards, press, settles } = await withBot();
    for (const Title of ["First", "Second"]) await ask({ fields: { Title } });
    const [first, second] = [await card(DANA), await card(DANA, 1)];
    telegram.fail("sendMessage", { hang: true });
    telegram.fail("editMessageText", { hang: true });
    await press(second, "Approve").then(() => ask({ fields: { Title: "Third" } }));
    await approver.close();

    const script = `(await import(${JSON.stringify(new URL("../index.ts", import.meta.url))}))
      .startApprover({ ...${JSON.stringify({ ...options, listen, dataFile })}, log() {} })`;
    const child = spawn(process.execPath, [
      "--conditions=@oked-openshell/source",
      "--input-type=module",
      "-e",
      script,
    ]);
    onTestFinished(() => void child.kill("SIGKILL"));
    expect(await press(second, "Deny")).toContain("Already settled");
    child.kill("SIGKILL");
    await once(child, "exit");

    const pressed = press(first, "Deny");
    telegram.heal();
    await setUp({ ...options, dataFile });
    expect(await pressed).toContain("Denied");
    await settles(first, "Denied");
    await settles(second, "Approved");
    expect((await card(DANA, 2)).text).toContain("Third");
    expect(cards(DANA)).toHaveLength(3);
  });
});
