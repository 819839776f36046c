import { launchChromium } from "@oked-openshell/testkit/browser";
import { GENERATIONS } from "@oked-openshell/testkit/supervisor";
import { findTool } from "@oked-openshell/testkit/tools";
import type { Browser } from "playwright-core";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { DENIED, PENDING, sh, useStack } from "./agent/stack.ts";

const chromium = findTool("chromium");
const MERGE = `curl -sS -XPUT -d {} -H "Authorization: Bearer $GH_TOKEN" https://api.github.com/repos/acme/web/pulls/42/merge`;

describe.skipIf(!chromium)("a person in Chromium", () => {
  let browser: Browser;
  beforeAll(async () => void (browser = await launchChromium(chromium!)));
  afterAll(() => browser.close());

  describe.each(GENERATIONS)("on the %s hook", (generation) => {
    const stack = useStack({ generation, approver: "built-in" });

    test("a merge is denied, approved, allowed once, and denied again", async () => {
      const merge = async () => JSON.parse(await sh(stack, MERGE));
      const decisions = () => stack.server.logs.filter(({ event }) => event === "approval_decided").length;
      const page = await browser.newPage();
      await page.goto(stack.server.signInLink);

      expect((await merge()).reason_code).toBe(PENDING);
      const approve = page.getByRole("button", { name: "Approve…" });
      await approve.waitFor();
      expect(await page.getByRole("article").innerText()).toMatch(/#42.*Fix login.*acme\/web/s);
      expect([(await merge()).reason_code, stack.github.writes]).toEqual([PENDING, []]);

      await approve.click();
      await page.getByRole("button", { name: "Yes, approve" }).click();
      await expect.poll(decisions).toBe(1);
      expect((await merge()).merged).toBe(true);

      expect((await merge()).reason_code).toBe(PENDING);
      await page.getByRole("button", { name: "Deny", exact: true }).click();
      await expect.poll(decisions).toBe(2);
      expect((await merge()).reason_code).toBe(DENIED);
      expect(stack.github.writes).toHaveLength(1);
    });
  });
});
