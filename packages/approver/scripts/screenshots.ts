// Photographs every state of the dashboard, on a phone and a desktop, light and dark, into a folder.
// The README's picture is waiting-desktop-light.png.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { launchChromium, signIn } from "@oked-openshell/testkit/browser";
import { findTool } from "@oked-openshell/testkit/tools";
import { openAdmin, startApprover } from "../src/index.ts";
import { DELETE, HOSTILE, ISSUE, MERGE, type Sample, WORKFLOW } from "./samples.ts";

const SIZES = { desktop: { width: 960, height: 900 }, phone: { width: 390, height: 844 } };

const [folder] = process.argv.slice(2);
const chromium = findTool("chromium");
if (!folder || !chromium) throw new Error("Name a folder for the pictures, and put chromium on PATH.");

const home = mkdtempSync(join(tmpdir(), "oked-screenshots-"));
const options = { listen: { host: "127.0.0.1", port: 0 }, dataFile: join(home, "approver.db") };
const approver = await startApprover({ ...options, log() {} });
const admin = openAdmin(options);
const headers = { authorization: `Bearer ${approver.apiKeyFor("core-team")}` };
for (const name of ["Dana", "Sam"]) admin.addPerson(name, null);
const sam = await signIn(admin.signInLink("Sam"));
const browser = await launchChromium(chromium);
const page = await browser.newPage({ deviceScaleFactor: 2, reducedMotion: "reduce" });

async function ask(sample: Sample, seconds: number): Promise<void> {
  const fields = { ...sample.fields, Deadline: new Date(Date.now() + seconds * 1000).toISOString() };
  const body = JSON.stringify({ ...sample, fields });
  await (await fetch(`${approver.url}/api/v1/approve`, { method: "POST", headers, body })).body?.cancel();
}

async function shoot(state: string, selector: string): Promise<void> {
  await page.locator(selector).first().waitFor();
  for (const [size, viewport] of Object.entries(SIZES)) {
    await page.setViewportSize(viewport);
    for (const colorScheme of ["light", "dark"] as const) {
      await page.emulateMedia({ colorScheme });
      await page.screenshot({ path: `${folder}/${state}-${size}-${colorScheme}.png` });
    }
  }
}

const press = (name: string): Promise<void> => page.getByRole("button", { name }).first().click();
const ready = (name: string): string => `button[aria-disabled=false]:text-is("${name}")`;

await page.goto(approver.dashboardUrl);
await shoot("signed-out", "#signed-out");
await page.goto(`${approver.dashboardUrl}/#sign-in=old`);
await shoot("bad-link", "#bad-link");
await page.goto(admin.signInLink("Dana"));
await shoot("empty", "#empty");

await ask(MERGE, 522);
await ask(WORKFLOW, 587);
await shoot("waiting", ready("Approve"));
await press("Whole request");
await shoot("whole-request", "#details");
await press("Close");
await press("Approve…");
await shoot("confirm", ready("Yes, approve"));
await press("Yes, approve");
await page.locator(".settled").waitFor();
await ask(DELETE, 59);
await sam.decide((await sam.nextCard()).id, "denied");
await shoot("decided", ".outcome.denied");
await sam.decide((await sam.nextCard()).id, "denied");
await ask(ISSUE, 0);
await page.locator(".outcome.denied").nth(1).waitFor();
await page.locator("#empty").waitFor();
await ask(HOSTILE, 50);
await shoot("hostile", ready("Approve"));

await page.getByRole("link", { name: "History" }).click();
await shoot("history", ".row");
await press("Merge PR");
await shoot("receipt", "#details");
await press("Close");
await page.getByRole("searchbox").fill("nothing like it");
await shoot("no-match", "#no-rows");
await page.getByRole("link", { name: "Waiting" }).click();
await approver.close();
await shoot("disconnected", "#offline");

await browser.close();
admin.close();
rmSync(home, { recursive: true });
