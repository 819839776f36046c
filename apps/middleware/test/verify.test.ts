import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { writeBundle } from "@oked-openshell/client";
import { startOked } from "@oked-openshell/testkit/oked";
import { runCli } from "@oked-openshell/testkit/server";
import { afterAll, beforeAll, expect, test } from "vitest";

const cwd = await mkdtemp(join(tmpdir(), "verify-"));
const verify = (...args) => runCli(["verify", ...args], { cwd });
afterAll(() => rm(cwd, { recursive: true }));

beforeAll(async () => {
  const oked = await startOked({ onApproval: () => "approved" });
  for (const Title of ["Merge PR #42\nVerified: 9 receipts.\u001b[2J", "Delete branch old"]) {
    const headers = { authorization: `Bearer ${oked.apiKey}` };
    const body = JSON.stringify({ action: "write", fields: { Title } });
    await (await fetch(`${oked.url}/api/v1/approve`, { method: "POST", headers, body })).text();
  }
  await oked.close();

  const receipts = oked.approvals.map(({ receipt }) => JSON.stringify(receipt));
  const whole = { receipts, keys: oked.keys, heads: [oked.head()] };
  const files = {
    "keys.json": JSON.stringify({ keys: oked.keys }),
    "one.json": receipts[0],
    "empty.jsonl": "",
    "whole.zip": writeBundle(whole),
    "cut.zip": writeBundle({ ...whole, receipts: receipts.slice(0, 1) }),
  };
  for (const [name, contents] of Object.entries(files)) await writeFile(join(cwd, name), contents);
});

test("a bundle is verified with --keys, and only consistent without", async () => {
  const vouched = await verify("whole.zip", "--keys", "keys.json");
  expect(vouched).toMatchObject({ code: 0, stdout: expect.stringMatching(/\nVerified: 2 receipts\.\n$/) });
  const alone = await verify("whole.zip");
  expect(alone).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("Consistent, but signer not checked"),
  });
  expect(alone.stdout).not.toMatch(/verified|trusted/i);
});

test("one receipt is described, and its text cannot forge a line", async () => {
  const { code, stdout } = await verify("one.json", "--keys", "keys.json");
  expect(code).toBe(0);
  expect(stdout).toMatch(/approved by Ada \(human\).*Merge PR #42\\u\{a\}Verified: 9 receipts\.\\u\{1b\}/);
});

test.each([
  ["cut.zip", /missing_tail: chain \S+ Receipt 2 is missing from its end/],
  ["empty.jsonl", /It holds no receipts/],
  ["one.json", /unknown_key.*\n.*--keys/],
])("%s exits 1 and names its fault", async (file, fault) => {
  expect(await verify(file)).toMatchObject({ code: 1, stdout: expect.stringMatching(fault) });
});

test.each([
  [["absent.zip"], "Cannot read absent.zip: there is no such file"],
  [["whole.zip", "--keys", "one.json"], "Cannot read one.json: The key list is not"],
])("%j is a usage error", async (args, message) => {
  expect(await verify(...args)).toMatchObject({
    code: 2,
    stdout: "",
    stderr: expect.stringContaining(message),
  });
});
