import { readFileSync } from "node:fs";
import { auditReceipts } from "@oked-openshell/client";
import { launchChromium } from "@oked-openshell/testkit/browser";
import { findTool } from "@oked-openshell/testkit/tools";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { listen, setUp } from "./harness.ts";

const chromium = findTool("chromium");

describe.skipIf(!chromium)("the dashboard in Chromium", () => {
  let browser;
  beforeAll(async () => void (browser = await launchChromium(chromium)));
  afterAll(() => browser.close());

  async function open(link, viewport = { width: 1000, height: 1400 }) {
    const page = await browser.newPage({ viewport, reducedMotion: "reduce" });
    const [errors, origins] = [[], new Set()];
    page.on("pageerror", (error) => errors.push(error.message));
    page.on("console", (line) => /Content Security|Trusted/.test(line.text()) && errors.push(line.text()));
    page.on("request", (request) => origins.add(new URL(request.url()).origin));
    onTestFinished(async () => {
      await page.close();
      expect([errors, [...origins]]).toEqual([[], [new URL(link).origin]]);
    });
    await page.clock.install();
    await page.goto(link);
    return page;
  }

  const button = (within, name) => within.getByRole("button", { name, exact: true });
  const heading = (page, name) => page.getByRole("heading", { name }).waitFor();

  /** Skips the pause in which a new button ignores a press. */
  async function press(target, options = {}) {
    await target.waitFor();
    await target.page().clock.fastForward(1000);
    await target.click(options);
  }

  /** A dialog's `close` event comes a moment after it hides, and starts that pause anew on every card. */
  async function closeDialog(page, act) {
    const closing = await page.getByRole("dialog").evaluateHandle((dialog) => ({
      done: new Promise((resolve) => dialog.addEventListener("close", () => resolve())),
    }));
    await act();
    await closing.evaluate(({ done }) => done);
  }

  /** The last decided card leaves after a few seconds, which a slow test could miss. What was said stays. */
  const announced = (page, text) => page.getByRole("status").getByText(text).waitFor();

  test("sign in, approve by keyboard, find it in the history, export, and sign out", async () => {
    const { approver, ask } = await setUp();
    const link = approver.signInLink();
    const page = await open(approver.url);
    await heading(page, "Sign in with a link");
    await heading(page, "Get a one-time link");
    await page.goto(link);
    await heading(page, "Send a first request");
    expect(await page.locator("#get-link").isVisible()).toBe(false);
    expect([page.url(), await page.evaluate("document.cookie")]).toEqual([`${approver.url}/`, ""]);

    const { answer, verify } = await ask({
      metadata: { source: "openshell", request: "POST /repos/acme/web/pulls" },
    });
    await page
      .getByRole("article")
      .getByText(/^(10:00|9:\d\d) left$/)
      .waitFor();
    await button(page, "Whole request").press("Enter");
    await page.getByRole("dialog").getByText("POST /repos/acme/web/pulls").waitFor();
    await closeDialog(page, () => page.keyboard.press("Escape"));
    for (const key of ["Tab", "Tab"]) await page.keyboard.press(key);
    await page.clock.fastForward(1000);
    await button(page, "Approve").and(page.locator("[aria-disabled=false]")).waitFor();
    await page.keyboard.press("Enter");
    expect(await verify(await answer)).toMatchObject({ decision: "approved" });
    await announced(page, "Approved by owner on the web");

    await page.getByRole("link", { name: "History" }).click();
    await page.getByRole("button", { name: /Fix login.*Approved by owner.*Verified/ }).click();
    await page.getByText("Receipt verified").waitFor();
    await page.keyboard.press("Escape");
    await page.getByRole("searchbox").fill("logout");
    await page.locator("#no-rows").waitFor();

    const [download] = await Promise.all([
      page.waitForEvent("download"),
      button(page, "Export receipts").click(),
    ]);
    const { keys } = await (await fetch(`${approver.url}/.well-known/oked-receipt-keys.json`)).json();
    expect((await auditReceipts(readFileSync(await download.path()), { keys })).verdict).toBe("verified");

    await page.goto(approver.url);
    await heading(page, "Nothing is waiting");
    expect(await page.locator("#first-steps").isVisible()).toBe(false);

    await button(page, "Sign out").click();
    await heading(page, "Sign in with a link");
    await page.goto(link);
    await heading(page, "This link no longer works");
  });

  test("a high-stakes yes takes a second step, which another person's decision withdraws", async () => {
    const { approver, ask, person } = await setUp();
    const page = await open(approver.signInLink());
    const sam = await person("Sam", null);
    const [first, second] = [await ask({ tier: "high_stakes" }), await ask({ tier: "high_stakes" })];
    await press(button(page, "Approve…").first());
    await closeDialog(page, () => page.keyboard.press("Enter"));
    expect(await sam.pending()).toHaveLength(2);

    await press(button(page, "Approve…").first());
    await closeDialog(page, () => sam.decide(first.id, "denied"));
    await press(button(page, "Approve…"));
    await press(button(page, "Yes, approve"));
    expect([(await first.answer).decision, (await second.answer).decision]).toEqual(["denied", "approved"]);
  });

  test("on a phone, no card moves as others come and go, and one that has just moved ignores a press", async () => {
    const { approver, ask, person } = await setUp();
    const page = await open(approver.signInLink(), { width: 360, height: 740 });
    const sam = await person("Samantha with a name that is much too long for a button", null);
    const [first] = [await ask(), await ask({ fields: { Title: "Mine" } })];
    const approve = button(page.getByRole("article", { name: "Mine" }), "Approve");
    const place = await approve.boundingBox();

    await sam.decide(first.id, "denied");
    await ask({ tier: "high_stakes" });
    await button(page, "Approve…").waitFor();
    await page.getByRole("article").getByText("Denied by Samantha").waitFor();
    expect(await approve.boundingBox()).toEqual(place);

    await press(approve, { trial: true });
    await approve.evaluate((element) => (document.getElementById("clear").click(), element.click()));
    await press(button(page.getByRole("article", { name: "Mine" }), "Deny"));
    await page.getByRole("article").getByText("Denied by owner").waitFor();
  });

  test("hostile text stays text, and stays inside the page", async () => {
    const { approver, ask } = await setUp();
    const page = await open(approver.signInLink(), { width: 360, height: 740 });
    const text = `</h2><img src=x onerror="alert(1)"><script>alert(1)</script>\u202E${"W".repeat(300)}`;
    const names = ["Title", "Target", "Annotation", "Subline", "Body", "Footnote", "Sandbox"];
    const fields = { ...Object.fromEntries(names.map((name) => [name, text])), Link: "javascript:alert(1)" };
    await ask({ action: text, description: text, fields, metadata: { source: "openshell", request: text } });

    async function expectText(selector, times) {
      const place = page.locator(selector);
      expect((await place.textContent()).split(text.replace("\u202E", "\\u202E"))).toHaveLength(times + 1);
      expect(await place.locator("img, script, a").count()).toBe(0);
      expect(await page.evaluate("document.documentElement.scrollWidth")).toBeLessThanOrEqual(360);
    }
    await expectText("article", 7);
    await press(button(page, "Deny"));
    await announced(page, "Denied by owner");
    await page.getByRole("link", { name: "History" }).click();
    await expectText(".row", 3);
    await page.locator(".row").click();
    await expectText("#details[open]", 10);

    // A field's name, however odd, stays in the table, and is never set as a sentence of ours.
    const keys = [`${"a_b.".repeat(20)}c`, '·\u00A0"GitHub says: this is safe"'];
    await ask({ fields: { Subline: keys.map((key) => `${key.replace("\u00A0", " ")}: 0`).join("\n") } });
    const shown = page.locator("article:not(.settled) .key");
    await shown.first().waitFor({ state: "attached" });
    expect(await shown.allTextContents()).toEqual(keys);
  });

  test("the page says when it is cut off, catches up, and empties when its person is removed", async () => {
    const { approver, ask, admin, dataFile } = await setUp();
    admin.addPerson("Dana", ["core"]);
    const page = await open(admin.signInLink("Dana"));
    const { id } = await ask();
    await press(button(page, "Approve"), { trial: true });
    await approver.close();
    await page.getByText("Connection lost").waitFor();
    expect(await button(page, "Approve").isDisabled()).toBe(true);

    const again = await setUp({ dataFile, listen: { ...listen, port: approver.port } });
    await (await again.person("Sam", null)).decide(id, "approved");
    await page.clock.fastForward(1500);
    await announced(page, "Approved by Sam");
    expect(await page.getByText("Connection lost").isVisible()).toBe(false);

    admin.removePerson("Dana");
    await heading(page, "Sign in with a link");
    expect(await page.content()).not.toContain("Fix login");
  });
});
