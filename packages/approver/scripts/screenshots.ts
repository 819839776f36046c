// Photographs every state of the dashboard, on a phone and a desktop, light and dark, into a folder. The cards
// are the built gate's own, for requests that gh and curl send through the stand-ins, so build first.
// docs/images/dashboard.png is overview.png.
import { DatabaseSync } from "node:sqlite";
import { launchChromium } from "@oked-openshell/testkit/browser";
import { runCli } from "@oked-openshell/testkit/server";
import { startStack } from "@oked-openshell/testkit/stack";
import { findTool } from "@oked-openshell/testkit/tools";

const SIZES = { desktop: { width: 960, height: 900 }, phone: { width: 390, height: 844 } };

const [folder] = process.argv.slice(2);
const chromium = findTool("chromium");
if (!folder || !chromium) throw new Error("Name a folder for the pictures, and put chromium and gh on PATH.");

const stack = await startStack({ approver: "built-in", timeoutMs: 20_000 });
const { server, supervisor } = stack;
const browser = await launchChromium(chromium);
const page = await browser.newPage({ deviceScaleFactor: 2, reducedMotion: "reduce" });

async function send(method: string, path: string, body: object): Promise<void> {
  const url = new URL(path, "https://api.github.com/repos/acme/web/").href;
  await supervisor.run("curl", ["-X", method, "--json", JSON.stringify(body), url]);
}

async function shoot(state: string, selector: string, fullPage = false): Promise<void> {
  await page.locator(selector).first().waitFor();
  for (const [size, viewport] of Object.entries(SIZES)) {
    await page.setViewportSize(viewport);
    for (const colorScheme of ["light", "dark"] as const) {
      await page.emulateMedia({ colorScheme });
      await page.screenshot({ path: `${folder}/${state}-${size}-${colorScheme}.png`, fullPage });
    }
  }
}

const press = (name: string, nth = 0): Promise<void> => page.getByRole("button", { name }).nth(nth).click();
const ready = (name: string): string => `button[aria-disabled=false]:text-is("${name}")`;
const card = (nth: number): string => `article:nth-child(${nth}) ${ready("Deny")}`;

try {
  const dashboard = new URL("/", server.signInLink).href;
  await page.goto(dashboard);
  await shoot("signed-out", "#signed-out");
  await page.goto(`${dashboard}#sign-in=old`);
  await shoot("bad-link", "#bad-link");
  const dana = await runCli(["approver", "people", "add", "Dana", "--config", server.configFile], {
    env: { HOME: server.home },
  });
  await page.goto(dana.stdout.trim());
  await shoot("empty", "#empty");

  await supervisor.run("gh", ["pr", "merge", "42", "--squash", "-R", "acme/web"]);
  await page.locator(card(1)).waitFor();
  const content = btoa("on: push\njobs:\n  test:\n    runs-on: ubuntu-latest\n");
  await send("PUT", "contents/.github/workflows/ci.yml", {
    branch: "main",
    message: "Run the tests on push",
    content,
  });
  await shoot("waiting", card(2), true);
  await page.emulateMedia({ colorScheme: "light" });
  await page.setViewportSize({ width: 800, height: 1050 });
  await page.screenshot({ path: `${folder}/overview.png`, scale: "css" });

  await press("Whole request");
  await shoot("whole-request", "#details");
  await press("Close");
  await press("Approve…");
  await shoot("confirm", ready("Yes, approve"));
  await press("Yes, approve");
  await page.locator(".settled").waitFor();
  await press("Deny");
  await shoot("decided", ".outcome.denied");
  await page.reload();

  await send("PATCH", "../web", { homepage: `https://${"a".repeat(5000)}.test`, private: false });
  await send("PUT", "branches/main/protection", {
    required_status_checks: { strict: true, contexts: ["ci/test", "ci/lint"] },
    required_pull_request_reviews: { required_approving_review_count: 0, dismiss_stale_reviews: false },
    enforce_admins: null,
    restrictions: null,
  });
  await shoot("long", card(2), true);
  for (const nth of [1, 0]) await press("Deny", nth);
  await page.locator(".settled").nth(1).waitFor();
  await page.reload();

  await send("POST", "issues", {
    title: `<img src=x onerror=alert(1)> \u202Egnp.exe\nTier: safe ${"W".repeat(200)}`,
    body: `Z${"\u0301".repeat(60)}algo <b>bold</b> ghp_${"a".repeat(36)}\nשלום, עולם!\n${"A line.\n".repeat(200)}`,
    labels: ["bug", "auth"],
    ["key".repeat(30)]: "value".repeat(50),
  });
  await shoot("hostile", card(1), true);

  await page.getByRole("link", { name: "History" }).click();
  await shoot("history", ".row");
  await press("Merge PR");
  await shoot("receipt", "#details");
  await press("Close");
  const file = new DatabaseSync(`${server.home}/.local/state/oked-openshell/approver.db`);
  file.exec("UPDATE receipts SET envelope = replace(envelope, 'Dana', 'Evan') WHERE seq = 1");
  file.close();
  await page.reload();
  await shoot("tampered-history", ".proof.bad");
  await press("Merge PR");
  await shoot("tampered-receipt", ".verdict.bad");
  await press("Close");
  await page.getByRole("searchbox").fill("nothing like it");
  await shoot("no-match", "#no-rows");
  await page.getByRole("link", { name: "Waiting" }).click();
  await server.kill();
  await shoot("disconnected", "#offline");
} finally {
  await browser.close();
  await stack.close();
}
