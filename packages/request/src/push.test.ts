import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { pkt, read } from "../test/read.ts";
import { type PartialBody, requestHash } from "./index.ts";

const TYPE = { "content-type": "application/x-git-receive-pack-request" };
const [A, B, ZERO] = ["a".repeat(40), "b".repeat(40), "0".repeat(40)];
const push = (body: string | Uint8Array | PartialBody, headers: Record<string, string> = TYPE) =>
  read("POST", "github.com/a/b.git/git-receive-pack", body, headers);
const hash = (...args: Parameters<typeof push>) => requestHash(push(...args), "s");
const update = (capabilities = "report-status", to = B) =>
  `${pkt(`${A} ${to} refs/heads/x\0 ${capabilities}`)}0000`;

test("reads shallow lines, commands, options and the pack", () => {
  const commands =
    pkt(`shallow ${A}\n`) +
    pkt(`${ZERO} ${B.toUpperCase()} refs/heads/é\0 push-options`) +
    pkt(`${A} ${ZERO} refs/tags/v1\n`);
  expect(push(`${commands}0000${pkt("ci.skip")}0000PACKdata`).content).toEqual({
    type: "push",
    commands: [
      { ref: "refs/heads/é", from: null, to: B },
      { ref: "refs/tags/v1", from: A, to: null },
    ],
    options: ["ci.skip"],
    pack: Buffer.from("PACKdata"),
  });
});

test("reads SHA-256 ids, and gzip", () => {
  const body = gzipSync(`${pkt(`${"0".repeat(64)} ${"c".repeat(64)} refs/heads/x`)}0000`);
  expect(push(body, { "content-encoding": "gzip" }).content).toMatchObject({
    commands: [{ from: null, to: "c".repeat(64) }],
  });
});

test("finds the commands of a certificate across packets, and does not trust them", () => {
  const lines = [
    "push-cert\0 report-status",
    "certificate version 0.1\n\n",
    `${A} ${ZERO} refs/he`,
    "ads/main\n",
    "push-cert-end\n",
  ];
  const request = push(`${lines.map(pkt).join("")}0000`);
  expect(request.content).toMatchObject({ commands: [{ ref: "refs/heads/main", to: null }] });
  expect(request.ambiguities).not.toEqual([]);
});

test("the probe has no commands", () => {
  expect(push("0000").content).toMatchObject({ type: "push", commands: [] });
});

test.each<[string, string | Uint8Array | PartialBody]>([
  ["junk after a flush", "0000junk"],
  ["a pack with no commands", "0000PACK"],
  ["a probe that has not ended", { start: Buffer.from("0000") }],
  ["no flush", pkt(`${A} ${B} refs/heads/x`)],
  ["a command after the flush", update() + pkt(`${A} ${ZERO} refs/heads/main`)],
  ["two commands in one line", `${pkt(`${A} ${B} refs/heads/x\n${A} ${ZERO} refs/heads/main`)}0000`],
  ["a delimiter packet", `0001${update()}`],
  ["too many refs", `${pkt(`${A} ${B} refs/heads/x`).repeat(5001)}0000`],
])("%s is unreadable", (_name, body) => {
  expect(push(body).content.type).toBe("unreadable");
});

test("a retry with another pack is the same request, even before its pack arrives", () => {
  const first = hash(`${update()}PACK1`);
  expect(hash(`${update("quiet")}PACK22`)).toBe(first);
  expect(hash({ start: Buffer.from(`${update()}PA`) })).toBe(first);
  expect(hash(`${update("", "c".repeat(40))}PACK1`)).not.toBe(first);
  expect(hash(`${update("push-options")}${pkt("x")}0000PACK1`)).not.toBe(first);
});

test("has no hash until its options have arrived", () => {
  expect(hash({ start: Buffer.from(update("push-options") + pkt("x")) })).toBeUndefined();
});

test("under another media type the pack counts", () => {
  expect(hash(`${update()}PACK1`, {})).not.toBe(hash(`${update()}PACK2`, {}));
});
