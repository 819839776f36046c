import { afterEach, beforeEach, expect, test } from "vitest";
import { startTelegram } from "./index.ts";

let telegram;
beforeEach(async () => {
  telegram = await startTelegram();
  telegram.say(1, "hello");
});
afterEach(() => telegram.close());

async function call(method, body) {
  const url = `${telegram.url}/bot${telegram.token}/${method}`;
  return (await fetch(url, { method: "POST", body: JSON.stringify(body) })).json();
}
const send = (text, more) => call("sendMessage", { chat_id: 1, parse_mode: "HTML", text, ...more });

test("length is counted after entities, in UTF-16 units", async () => {
  expect(await send(`<b>${"&amp;".repeat(4094)}😀</b>`)).toMatchObject({ ok: true });
  expect(await send(`${"a".repeat(4095)}😀`)).toMatchObject({
    description: "Bad Request: message is too long",
  });
});

test.each([
  "a < b",
  "a & b",
  "&nbsp;",
  "<i>open",
  "<b><i></b></i>",
  "<p>a</p>",
  "<pre><b>a</b></pre>",
  "\ud83d",
  " ",
])("refuses %j", async (text) => expect(await send(text)).toMatchObject({ ok: false, error_code: 400 }));

test("callback data is limited in bytes", async () => {
  const keyboard = (callback_data) => ({
    reply_markup: { inline_keyboard: [[{ text: "Go", callback_data }]] },
  });
  expect(await send("a", keyboard("é".repeat(32)))).toMatchObject({ ok: true });
  expect(await send("a", keyboard("é".repeat(33)))).toMatchObject({ error_code: 400 });
});

test("links and commands become tappable, except in code", async () => {
  await send("/start <b>example.com</b> <code>/stop example.org</code> acme/web");
  expect(telegram.messages(1)[0]).toMatchObject({ autoLinks: ["/start", "example.com"], previews: true });
});

test("an edit must change something", async () => {
  const { message_id } = (await send("a")).result;
  const edit = await call("editMessageText", { chat_id: 1, message_id, text: "a" });
  expect(edit.description).toContain("message is not modified");
});

test("a flood is told when to retry", async () => {
  const replies = await Promise.all(Array.from({ length: 60 }, () => send("a")));
  expect(replies).toContainEqual(
    expect.objectContaining({ error_code: 429, parameters: { retry_after: 1 } }),
  );
});

test("an update is repeated until it is confirmed, and one of two pollers gets 409", async () => {
  const { result } = await call("getUpdates", {});
  expect((await call("getUpdates", {})).result).toEqual(result);
  const polls = [1, 2].map(() => call("getUpdates", { offset: result[0].update_id + 1, timeout: 30 }));
  expect(await Promise.race(polls)).toMatchObject({ error_code: 409 });
  telegram.say(1, "again");
  expect((await Promise.all(polls)).find(({ ok }) => ok).result).toMatchObject([
    { message: { text: "again" } },
  ]);
});
