import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { digest } from "@oked-openshell/client";
import { expect, test } from "vitest";
import { listen, setUp, tempFile } from "../test/harness.ts";
import { ApproverError, startApprover } from "./index.ts";

function runSql(path, sql) {
  const file = new DatabaseSync(path);
  file.exec(sql);
  file.close();
}

test("after a restart the gate's new key finds the same approvals, and extends the same chain", async () => {
  const before = await setUp();
  const oldKey = before.approver.apiKeyFor("core");
  const [decided, open] = [await before.ask(), await before.ask()];
  await (await before.owner()).decide(decided.id, "approved");
  const { body } = (await decided.answer).receipt;
  await before.approver.close();

  const { clientOf, owner, api } = await setUp({ dataFile: before.dataFile });
  expect((await api("pending", { key: oldKey })).status).toBe(401);
  expect(await clientOf().find(open.marker, open.askedAt)).toBe(open.id);
  await (await owner()).decide(open.id, "approved");
  const answer = await clientOf().status(open.id);
  expect(answer.receipt.body).toMatchObject({
    chain_id: body.chain_id,
    seq: 2,
    prev_receipt_digest: digest(body),
  });
  expect(await open.verify(answer, clientOf())).toMatchObject({ decision: "approved" });
});

test("the files are private, and hold no key, link, code or session", async () => {
  const { approver, admin, owner, dataFile } = await setUp();
  const { headers } = await owner();
  const secrets = [
    approver.apiKeyFor("core"),
    admin.apiKeys.issue("core").secret,
    approver.signInLink().split("=")[1],
    admin.linkCode(),
    headers.cookie.split("=")[1],
    headers["x-page-key"],
  ];
  const files = readdirSync(dirname(dataFile)).map((name) => join(dirname(dataFile), name));
  expect(files.map((file) => statSync(file).mode & 0o777)).toEqual([0o600, 0o600, 0o600]);
  expect(secrets.filter((secret) => files.some((file) => readFileSync(file).includes(secret)))).toEqual([]);
});

test.each([
  ["not a database", (path) => writeFileSync(path, "notes ".repeat(100))],
  ["another program's", (path) => runSql(path, "CREATE TABLE theirs (x)")],
  [
    "a newer release",
    async (dataFile) => {
      await (await startApprover({ listen, dataFile, log() {} })).close();
      runSql(dataFile, "UPDATE versions SET version = 99");
    },
  ],
])("a file is refused, and left as it is: %s", async (cause, make) => {
  const dataFile = tempFile();
  await make(dataFile);
  const bytes = readFileSync(dataFile);
  const error = await startApprover({ listen, dataFile, log() {} }).catch((error) => error);
  expect([error.constructor, error.message]).toEqual([ApproverError, expect.stringContaining(cause)]);
  expect(readFileSync(dataFile).equals(bytes)).toBe(true);
});

test("a decision that cannot be stored is told to nobody, and can be made again", async () => {
  const { ask, owner, dataFile, clientOf } = await setUp();
  const [{ id, answer }, person] = [await ask(), await owner()];
  runSql(dataFile, "CREATE TRIGGER jam BEFORE DELETE ON pending BEGIN SELECT raise(ABORT, 'disk full'); END");
  expect((await person.decide(id, "approved")).status).toBe(500);
  expect(await clientOf().status(id)).toBeUndefined();
  runSql(dataFile, "DROP TRIGGER jam");
  await person.decide(id, "denied");
  expect((await answer).receipt.body).toMatchObject({ decision: "denied", seq: 1 });
});

test("a surface is told of approvals, links a person and decides, and one that throws stops nothing", async () => {
  const heard = [];
  let host;
  const broken = () => ({
    onAsked: () => JSON.parse("{"),
    onSettled: () => JSON.parse("{"),
    async close() {},
  });
  const working = (given) => {
    host = given;
    return {
      onAsked: ({ id }) => heard.push(id),
      onSettled: ({ outcome }) => heard.push(outcome.channel),
      async close() {},
    };
  };
  const { ask, admin } = await setUp({ surfaces: [broken, working] });
  const dana = admin.addPerson("Dana", ["core"]);
  const code = admin.linkCode("Dana");
  expect([host.redeemLinkCode(` ${code.toLowerCase()}`), host.redeemLinkCode(code)]).toEqual([
    dana,
    undefined,
  ]);
  expect([host.peopleOf("core"), host.peopleOf("infra")]).toEqual([[dana], []]);

  const { id, answer, verify } = await ask();
  host.decide({ approvalId: id, personId: dana.id, decision: "approved", channel: "mobile" });
  expect(await verify(await answer)).toMatchObject({ decision: "approved" });
  expect(heard).toEqual([id, "mobile"]);
});

test.skipIf(process.platform !== "linux")(
  "bound to one other address, it still serves its own gate on 127.0.0.1",
  async () => {
    const { approver, ask, owner } = await setUp({ listen: { host: "127.0.0.2", port: 0 } });
    expect([approver.url, approver.dashboardUrl].map((url) => new URL(url).hostname)).toEqual([
      "127.0.0.1",
      "127.0.0.2",
    ]);
    expect((await (await owner()).decide((await ask()).id, "approved")).status).toBe(200);
  },
);

test.each(["", " ", "a\nb", "Dana\u202E", "x".repeat(65)])("%j is not a name", async (name) => {
  const { admin } = await setUp();
  expect(() => admin.addPerson(name, null)).toThrow(ApproverError);
});
