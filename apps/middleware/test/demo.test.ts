import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { signIn } from "@oked-openshell/testkit/browser";
import { expect, test } from "vitest";

const DEMO = join(import.meta.dirname, "../../../tools/demo/main.ts");

test.concurrent.for([
  ["approved", /Merged as \w{7}.*One yes allows one request/s],
  ["denied", /oked_denied_by_reviewer.*never reached GitHub/s],
] as const)("the demo runs to its end when the merge is %s", async ([decision, ending], context) => {
  const demo = spawn(process.execPath, [DEMO], {
    stdio: ["ignore", "pipe", "inherit"],
    env: { ...process.env, FORCE_COLOR: "0" },
  });
  context.onTestFinished(() => void demo.kill());
  const ended = once(demo, "close");
  let shown = "";
  demo.stdout.on("data", (text) => (shown += text));

  await context.expect.poll(() => shown).toContain("Your turn");
  const person = await signIn(/Sign in.* (http\S+)/.exec(shown)![1]);
  await person.decide((await person.nextCard()).id, "approved");
  await person.decide((await person.nextCard()).id, decision);

  expect(await ended).toEqual([0, null]);
  expect(shown).toContain("GitHub and OpenShell are stand-ins");
  expect(shown).toMatch(ending);
});
