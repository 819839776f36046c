// Times the dashboard's history call, over HTTP, on 100 receipts and on 100,000, in interleaved runs.
// Signing that many takes minutes, so name a folder to keep the two files in for the next run.
// `--smoke` after the folder checks the answers on a short history.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { signIn, type Visitor } from "@oked-openshell/testkit/browser";
import { openAdmin, startApprover } from "../src/index.ts";
import { openStore, type Store } from "../src/store/index.ts";

const isSmoke = process.argv[3] === "--smoke";
const SIZES = [100, isSmoke ? 200 : 100_000];
const RUNS = isSmoke ? 1 : 51;
const BATCH = 100;

const KINDS = [
  { action: "github.pulls.merge", verb: "Merge PR", tier: "high_stakes" },
  { action: "github.issues.create", verb: "Open issue", tier: "review" },
  { action: "github.contents.put", verb: "Update workflow", tier: "review" },
] as const;
const DANA = {
  kind: "human",
  operator_id: null,
  display_name: "Dana",
  assurance: "channel",
  channel: "dashboard",
};

/** Each query, for a history of a given size. A query that matches fills a page at both sizes. */
const QUERIES: Record<string, (size: number) => string> = {
  "first page": () => "",
  "a page near the start": () => "before=50",
  "a page in the middle": (size) => `before=${size / 2}`,
  "one outcome": () => "decision=approved",
  "a common word": () => "text=merge",
  "the start of a word": () => "text=a",
  "one old receipt": () => "text=first",
  "no match: unknown word": () => "text=zebra",
  "no match: common and unknown word": () => "text=acme+zebra",
  "no match: unused outcome": () => "decision=timed_out",
  "no match: two common filters": () => "decision=denied&tier=high_stakes",
  "no match: common word and filter": () => "text=merge&tier=review",
  "no match: two common words": () => "text=merge+issue",
};

function addReceipt({ approvals, ledger }: Store, index: number): void {
  const { action, verb, tier } = KINDS[index % KINDS.length] ?? KINDS[0];
  const fields = {
    Title: `${verb} #${index || "first"}`,
    Target: `acme/repo${index % 40}`,
    Sandbox: `box-${index % 7}`,
  };
  const question = { action, tier, fields, description: `${fields.Title} in ${fields.Target}`, client: null };
  const caller = { id: "bench", group: index % 2 ? "core" : "infra" };
  const asked = approvals.add(caller, { question, signed: { source: "sdk" }, wholeRequest: "", deadline: 0 });
  const open = asked && approvals.find(asked.id);
  const decision = index % KINDS.length === 1 ? "denied" : "approved";
  if (open) ledger.settle(open, decision, { ...DANA, rule_id: null, reason: null }, Date.now());
}

async function prepare(
  folder: string,
  size: number,
): Promise<{ size: number; visitor: Visitor; close(): Promise<void> }> {
  const options = { dataFile: join(folder, `${size}.db`), listen: { host: "127.0.0.1", port: 0 } };
  const store = openStore(options.dataFile);
  for (let from = store.approvals.latest().position; from < size; from += BATCH) {
    store.database.transaction(() => {
      for (let index = from; index < from + BATCH; index++) addReceipt(store, index);
    });
  }
  store.close();

  const approver = await startApprover({ ...options, log() {} });
  const admin = openAdmin(options);
  const { name } = admin.people()[0] ?? admin.addPerson("Dana", ["core", "infra"]);
  const link = admin.signInLink(name);
  admin.close();
  return { size, visitor: await signIn(link), close: () => approver.close() };
}

const kept = process.argv[2];
const folder = kept ?? mkdtempSync(join(tmpdir(), "oked-history-"));
const services = [];
for (const size of SIZES.toReversed()) services.unshift(await prepare(folder, size));

const table: Record<string, object> = {};
for (const [name, queryFor] of Object.entries(QUERIES)) {
  const results = services.map((service) => ({ ...service, times: [] as number[], rows: 0 }));
  for (let run = 0; run < RUNS; run++) {
    for (const result of results) {
      const started = performance.now();
      const { body } = await result.visitor.call(`history?${queryFor(result.size)}`);
      result.times.push(performance.now() - started);
      const { rows } = body as { rows: { fault: string | null }[] };
      if (rows.some(({ fault }) => fault) || name.startsWith("no match") !== (rows.length === 0)) {
        throw new Error(`"${name}" gave the wrong rows.`);
      }
      result.rows = rows.length;
    }
  }
  const [small = 0, large = 0] = results.map(({ times }) => times.sort((a, b) => a - b)[RUNS >> 1]);
  const round = (value: number): number => Number(value.toFixed(2));
  const rows = results.map((result) => result.rows).join(" / ");
  table[name] = { rows, "100 (ms)": round(small), "100,000 (ms)": round(large), ratio: round(large / small) };
}
console.table(table);

await Promise.all(services.map((service) => service.close()));
if (!kept) rmSync(folder, { recursive: true });
