import { statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { startGithub } from "@oked-openshell/testkit/github";
import { type Oked, startOked } from "@oked-openshell/testkit/oked";
import { type Replica, startReplica } from "../replica.ts";

/** Taken after a full garbage collection. `stallMs` is the longest hold of the event loop since the last. */
export interface Reading {
  readonly rss: number;
  readonly heapUsed: number;
  readonly stallMs: number;
}

/** One built server on SQLite, with a read token and by default some rules. */
export interface Rig extends Replica {
  readonly oked: Oked;
  /** Moves the clock of the server and of the approval service. */
  advance(ms: number): void;
  read(): Promise<Reading>;
  /** The rows in the state file, and its bytes with its log. */
  state(): Promise<{ entries: number; bytes: number }>;
}

/** They read whole values, top-level and nested, and match nothing that is sent. */
const RULES = [
  { name: "path", path: "^/(\\w+/?)+never$", tier: "high_stakes" },
  { name: "text", when: [{ field: "body", op: "regex", value: "(?i)drop\\s+table" }], tier: "high_stakes" },
  { name: "nested", when: [{ field: "a.b", op: "in", value: ["x", "y"] }], tier: "high_stakes" },
  { name: "base", when: [{ field: "base", op: "eq", value: "never" }], tier: "high_stakes" },
];

export const mib = (bytes: number): number => Math.round((bytes / 2 ** 20) * 10) / 10;

export async function waitFor<T>(what: string, get: () => T): Promise<NonNullable<T>> {
  for (const giveUpAt = performance.now() + 60_000; performance.now() < giveUpAt; await sleep(5)) {
    const value = get();
    if (value) return value;
  }
  throw new Error(`Gave up waiting for ${what}.`);
}

export async function withRig<T>(use: (rig: Rig) => Promise<T>, rules = RULES): Promise<T> {
  let offsetMs = 0;
  const oked = await startOked({ now: () => Date.now() + offsetMs });
  const github = await startGithub({ record: false });
  const replica = await startReplica(
    { oked: { api_url: oked.url }, github: { api_url: github.url }, rules },
    { OKED_API_KEY: oked.apiKey, OKED_GITHUB_READ_TOKEN: github.token, NODE_OPTIONS: "--expose-gc" },
  );
  const { server, stateFile } = replica;
  const readings = (): string[] => server.stderr.match(/(?<=^reading ).*\n/gm) ?? [];
  // The log is still drained, but no longer parsed and kept.
  server.process.stdout.removeAllListeners("data").resume();

  try {
    return await use({
      ...replica,
      oked,
      advance: (ms) => replica.setClock((offsetMs += ms)),
      async read() {
        const taken = readings().length;
        server.process.kill("SIGUSR2");
        return JSON.parse(await waitFor("a reading", () => readings()[taken])) as Reading;
      },
      async state() {
        const { DatabaseSync } = await import("node:sqlite");
        const database = new DatabaseSync(stateFile, { readOnly: true, timeout: 5000 });
        const entries = Number(database.prepare("SELECT count(*) AS n FROM oked_entries").get()?.["n"]);
        database.close();
        return { entries, bytes: statSync(stateFile).size + statSync(`${stateFile}-wal`).size };
      },
    });
  } finally {
    await Promise.all([replica.close(), oked.close(), github.close()]);
  }
}
