import { randomBytes } from "node:crypto";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { createTrial } from "../../scripts/trial.ts";
import { type Draft, sizeBytes, TYPE_CODES, writePack } from "../../scripts/write-pack.ts";
import { dotGithubOf, idOf, parseCommit, subjectOf } from "./objects.ts";
import { openPack } from "./pack.ts";

const MIB = 1024 * 1024;
const tree = (data) => ({ code: TYPE_CODES.tree, data: Buffer.from(data) });
const blob = (data) => ({ code: TYPE_CODES.blob, data });
const idOfTree = (data) => idOf({ type: "tree", data: Buffer.from(data) });
const delta = (base, from, to, ops) => ({
  code: typeof base === "number" ? TYPE_CODES.offsetDelta : TYPE_CODES.refDelta,
  base,
  data: Buffer.from([...sizeBytes(from), ...sizeBytes(to), ...ops]),
});

async function faultOf(drafts: Draft[], memory = { held: 0 }) {
  const pack = openPack(writePack(drafts), memory);
  await pack.find("", "tree");
  return pack.fault?.message;
}

test("git's packs read as git reads them, and damaged ones fail plainly", async () => {
  const trial = await createTrial();
  const endings = new Set();
  const property = fc.asyncProperty(fc.noBias(fc.nat()), async (seed) => void endings.add(await trial(seed)));
  await fc.assert(property, { seed: 1, numRuns: 600 });
  expect(endings).toContain("Read to the end.");
  expect(endings).toContain("A commit's root tree is malformed.");
});

test("a delta may come before its base, and a copy of no stated length is 64 KiB", async () => {
  const base = randomBytes(70_000);
  const wanted = base.subarray(258, 258 + 0x10000);
  const pack = openPack(writePack([delta(idOfTree(base), 70_000, 0x10000, [0x83, 2, 1]), tree(base)]), {
    held: 0,
  });
  expect((await pack.find(idOfTree(wanted), "tree"))?.equals(wanted)).toBe(true);
  expect(await pack.find(idOfTree(wanted), "commit")).toBeUndefined();
});

test.each([
  ["a base of another size", [3, 2, [0x90, 2]]],
  ["a copy past the base's end", [2, 2, [0x91, 1, 2]]],
  ["too little output", [2, 3, [0x90, 2]]],
  ["too much output", [2, 1, [0x90, 2]]],
  ["the reserved operation", [2, 2, [0, 0x90, 2]]],
])("a delta with %s is refused", async (_, [from, to, ops]) => {
  expect(await faultOf([tree("ab"), delta(0, from, to, ops)])).toMatch("malformed");
});

test("each limit stops the reading and is named", async () => {
  const many = (count, make) => Array.from({ length: count }, (_, index) => make(index));
  const chain = (depth) => [tree("a"), ...many(depth, (index) => delta(index, 1, 1, [0x90, 1]))];
  const wideDelta = delta(0, 0x10000, 2 * MIB, Array(32).fill(0x80));
  expect(await faultOf(chain(250))).toBeUndefined();
  expect(await faultOf(chain(251))).toMatch("too deep");
  expect(await faultOf(many(20_001, () => blob(Buffer.of())))).toMatch("too many objects");
  expect(await faultOf([blob(Buffer.alloc(2 * MIB + 1))])).toMatch("too large");
  expect(await faultOf([tree("a"), delta(0, 1, 2 ** 40, [])])).toMatch("too large");
  expect(await faultOf([{ ...blob(Buffer.alloc(8 * MIB)), claimedSize: 10 }])).toMatch("malformed");
  expect(await faultOf(many(33, () => blob(Buffer.alloc(2 * MIB))))).toMatch("inflates too far");
  expect(await faultOf([tree(Buffer.alloc(0x10000)), ...many(17, () => wideDelta)])).toMatch(
    "inflates too far",
  );
});

test("the history that a pack's refs may walk is limited as a whole", async () => {
  const commits = [Buffer.from(`tree ${"a".repeat(40)}\n`)];
  const tip = () => idOf({ type: "commit", data: commits.at(-1) });
  while (commits.length < 800)
    commits.push(Buffer.concat([commits[0], Buffer.from(`parent ${tip()}\n`.repeat(100))]));
  const pack = openPack(writePack(commits.map((data) => ({ code: TYPE_CODES.commit, data }))), { held: 0 });
  for (const _ of [1, 2]) expect((await pack.ancestry(tip())).commits.size).toBe(800);
  await expect(pack.ancestry(tip())).rejects.toThrow("too much history");
});

test("when large packs fill the shared memory, a small one is still read", async () => {
  const memory = { held: 128 * MIB };
  expect(await faultOf([tree(Buffer.alloc(2 * MIB))], memory)).toMatch("Too many large packs");
  expect(await faultOf([tree("small")], memory)).toBeUndefined();
});

test("a long pack leaves the event loop to others as it is read", async () => {
  const pack = openPack(writePack(Array.from({ length: 10_000 }, (_, index) => tree(`${index}`))), {
    held: 0,
  });
  let turns = 0;
  const timer = setInterval(() => turns++, 1);
  expect(await pack.find(idOfTree("9999"), "tree")).toBeDefined();
  clearInterval(timer);
  expect(turns).toBeGreaterThan(2);
});

test("a parent line further down a commit names no parent", () => {
  const [a, b, c] = ["a", "b", "c"].map((digit) => digit.repeat(40));
  const commit = Buffer.from(`tree ${a}\nparent ${b}\nauthor A\nparent ${c}\n\nSubject\nparent ${c}\n`);
  expect(parseCommit(commit)).toEqual({ tree: a, parents: [b] });
  expect(subjectOf(commit)).toBe("Subject");
  expect(subjectOf(Buffer.from(`tree ${a}\n\n${"x".repeat(5000)}`))).toMatch(/^x{1024}…$/);
});

const entries = (...lines) => Buffer.from(lines.map((line) => `${line}\0${"i".repeat(20)}`).join(""));

test.each([".github", ".GitHub", ".github.", ".github\\workflows", "GITHUB~1", ".git\u200chub"])(
  "%j counts as .github",
  (name) => expect(dotGithubOf(entries(`40000 ${name}`)).fingerprint).not.toBe(""),
);

test("other names do not", () => {
  expect(dotGithubOf(entries("40000 .github.old", "100644 .githubrc", "40000 github")).fingerprint).toBe("");
});

test.each([
  ["a repeated name", ["40000 .github", "40000 .github"]],
  ["entries out of order", ["100644 z", "40000 .github"]],
  ["a path for a name", ["100644 .github/workflows/x.yml"]],
])("a tree with %s is refused", (_, lines) => {
  expect(() => dotGithubOf(entries(...lines))).toThrow("malformed");
});
