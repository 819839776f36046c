// The parts that run under h2load, each with 32 streams in all.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { type Oked, startOked } from "@oked-openshell/testkit/oked";
import { createAuthority, createGatewayKey } from "@oked-openshell/testkit/supervisor";
import type { Bench, Part } from "../bench.ts";
import { liveEntries, openLive, turnOver } from "../load/approvals.ts";
import { contest } from "../load/contest.ts";
import { repeat, type Repeated } from "../load/h2load.ts";
import { type Contender, count } from "../load/run.ts";
import { type Call, hookCall, plainEndpoint, SANDBOX_ID, unaryCall } from "../load/wire.ts";
import { blob, comment, gated, KIB, MIB, query, read } from "../requests.ts";
import { type Server, startBaseline, startFloor, startOurs } from "../servers.ts";

const PASSING: readonly Repeated[] = [
  { call: unaryCall(read), share: 0.5, streams: 15 },
  { call: unaryCall(query), share: 0.25, streams: 8 },
  { call: unaryCall(comment(KIB)), share: 0.15, streams: 5 },
];
/** A spend waits for the disk, so these need a little more than their share of the streams to keep pace. */
const GATED = { share: 0.1, streams: 4 };

const only = (call: Call): Repeated[] => [{ call, share: 1, streams: 32 }];

function withOked(part: (bench: Bench, oked: Oked) => Promise<void>): Part {
  return async (bench) => {
    const oked = await startOked({ onApproval: () => "approved" });
    await part(bench, oked).finally(() => oked.close());
  };
}

async function enter(
  { folder }: Bench,
  name: string,
  server: Server,
  load: readonly Repeated[],
  endpoint = plainEndpoint(server.port),
): Promise<Contender> {
  const sources = await Promise.all(load.map((repeated) => repeat(folder, endpoint, repeated)));
  return { name, server, sources, isSilent: name === "Floor" };
}

/** Each call against the baseline, and unless it is a streaming one, the floor. */
function againstReferences(calls: Readonly<Record<string, () => Call>>, { floor = true } = {}): Part {
  return withOked(async (bench, oked) => {
    for (const [title, makeCall] of Object.entries(calls)) {
      const load = only(makeCall());
      await contest(bench, title, [
        await enter(bench, "Baseline", await startBaseline(bench, oked), load),
        await enter(bench, "Ours", await startOurs(bench, oked), load),
        ...(floor ? [await enter(bench, "Floor", await startFloor(bench), load)] : []),
      ]);
    }
  });
}

export const mix = withOked(async (bench, oked) => {
  async function withApprovals(name: string, server: Server, live: number): Promise<Contender> {
    const { sources } = await enter(bench, name, server, PASSING);
    const approvals = turnOver(plainEndpoint(server.port), { ...GATED, live });
    return { name: `${name}, ${live.toLocaleString("en")} live`, server, sources: [...sources, approvals] };
  }

  async function pairWith(live: number): Promise<Contender[]> {
    const ours = await startOurs(bench, oked);
    await openLive(plainEndpoint(ours.port), live);
    await ours.takeLog((lines) => count(lines, "decision", "approved") === live);
    return [
      await withApprovals("Baseline", await startBaseline(bench, oked, liveEntries(live)), live),
      await withApprovals("Ours", ours, live),
    ];
  }

  const floorLoad = [...PASSING, { call: unaryCall(gated(1)), ...GATED }];
  const floor = await enter(bench, "Floor", await startFloor(bench), floorLoad);
  await contest(
    bench,
    "An agent's mix",
    [...(await pairWith(100)), floor],
    await pairWith(bench.isSmoke ? 150 : 10_000),
  );
});

export const reads = againstReferences({ "Small reads": () => unaryCall(read) });

export const writes = againstReferences({
  "A blob of 64 KiB": () => unaryCall(blob(64 * KIB)),
  "A blob of 4 MiB": () => unaryCall(blob(4 * MIB)),
  "A comment of 64 KiB": () => unaryCall(comment(64 * KIB)),
});

export const hook = againstReferences(
  {
    "The streaming hook: a read": () => hookCall(read),
    "The streaming hook: a comment of 1 KiB": () => hookCall(comment(KIB)),
  },
  { floor: false },
);

/** Rules of every sort, most of them on the load's own host, of which none matches. */
function rulesOf(length: number): object[] {
  return Array.from({ length }, (_, index) => {
    const sorts = [
      { host: "api.github.com", path: `^/repos/acme/repo${index}/` },
      { operation: "github.issues.*", when: [{ field: "repo", op: "eq", value: `acme/repo${index}` }] },
      { method: "POST", when: [{ field: "body", op: "regex", value: `ticket-${index}\\b` }] },
      { host: `*.service${index}.example.com`, kind: "write" },
    ];
    return { name: `rule-${index}`, tier: "review", ...sorts[index % sorts.length] };
  });
}

export const rules = withOked(async (bench, oked) => {
  const load = PASSING.map((repeated, index) =>
    index === 0 ? { ...repeated, share: 0.6, streams: 19 } : repeated,
  );
  await contest(bench, "Rules, on the mix without approvals", [
    await enter(bench, "1 rule", await startOurs(bench, oked, { rules: rulesOf(1) }), load),
    await enter(bench, "1,000 rules", await startOurs(bench, oked, { rules: rulesOf(1000) }), load),
  ]);
});

export const tls = withOked(async (bench, oked) => {
  const authority = createAuthority();
  const gatewayKey = createGatewayKey();
  const { cert, key } = authority.issue("localhost");
  function saved(name: string, pem: string): string {
    writeFileSync(join(bench.folder, name), pem, { mode: 0o600 });
    return join(bench.folder, name);
  }
  const secured = await startOurs(bench, oked, {
    tls: { cert_file: saved("cert.pem", cert), key_file: saved("key.pem", key) },
    gateway_auth: { public_key_file: saved("gateway.pem", gatewayKey.publicKeyPem), gateway_id: "openshell" },
  });
  const token = await gatewayKey.sign("urn:openshell:extension:middleware:oked-approval", SANDBOX_ID);
  const headers = { ...plainEndpoint(secured.port).headers, authorization: `Bearer ${token}` };
  const endpoint = { url: `https://127.0.0.1:${secured.port}`, headers, ca: authority.pem };
  const load = only(unaryCall(read));
  await contest(bench, "TLS and tokens, on small reads", [
    await enter(bench, "Plain", await startOurs(bench, oked), load),
    await enter(bench, "TLS and tokens", secured, load, endpoint),
  ]);
});
