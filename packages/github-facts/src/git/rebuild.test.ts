import { expect, test } from "vitest";
import { idOf } from "./objects.ts";
import { rebuildCommit } from "./rebuild.ts";

const tree = "a".repeat(40);
const person = { name: "Zoë", email: "z@example.com", date: "2023-11-14T22:13:20Z" };
const head = (zone, committerZone = zone) =>
  `tree ${tree}\nauthor Zoë <z@example.com> 1700000000 ${zone}\ncommitter Zoë <z@example.com> 1700000000 ${committerZone}\n`;

function rebuilt(text, verification?) {
  const sha = idOf({ type: "commit", data: Buffer.from(text) });
  const described = { sha, tree: { sha: tree }, parents: [], author: person, committer: person };
  return rebuildCommit({ ...described, message: "Fix", verification })?.toString();
}

test.each(["+0000", "-0330", "+0545"])("a commit's time zone is found by its id: %s", (zone) => {
  expect(rebuilt(`${head(zone)}\nFix\n`)).toBe(`${head(zone)}\nFix\n`);
});

test("a signed commit is rebuilt from its payload", () => {
  const text = `${head("+0100", "-0800")}gpgsig BEGIN\n \n $&\n END\n\nFix\n`;
  expect(
    rebuilt(text, { signature: "BEGIN\n\n$&\nEND\n", payload: `${head("+0100", "-0800")}\nFix\n` }),
  ).toBe(text);
});

test("a wrong guess is never returned", () => {
  expect(rebuilt(`${head("+0100")}encoding latin1\n\nFix\n`)).toBeUndefined();
});
