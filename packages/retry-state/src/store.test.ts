import { randomUUID } from "node:crypto";
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { findPostgres, startPostgres } from "@oked-openshell/testkit/postgres";
import { afterAll, describe, expect, onTestFinished, test, vi } from "vitest";
import {
  createMemoryStore,
  type Entry,
  openPostgresStore,
  openSqliteStore,
  StateFileError,
  step,
  type Store,
} from "./index.ts";

const NOW = 1_800_000_000_000;
const programs = findPostgres();
const postgres = programs ? await startPostgres(programs) : undefined;
afterAll(() => postgres?.close());

function entry(key: string, changes: Partial<Entry> = {}): Entry {
  const opening = {
    key,
    marker: randomUUID(),
    requestHash: "h",
    sandboxId: "s",
    group: "g",
    owner: "o",
    grantMs: 1.5,
  };
  return { ...step(undefined, { type: "tried", standing: "needs_person", opening }, NOW).entry!, ...changes };
}

const changed = (current: Entry, changes: Partial<Entry>) => ({
  ...current,
  ...changes,
  revision: current.revision + 1,
});
const question = (topic: string) => ({
  operation: "op",
  resource: null,
  description: "é\0\ud800",
  topic,
  pins: ["a", null],
  askedAt: NOW,
  deadline: NOW,
});

function closing(store: Store) {
  onTestFinished(() => store.close());
  return store;
}

function tempFile() {
  const folder = mkdtempSync(join(tmpdir(), "oked-state-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return join(folder, "state.db");
}

function execute(path: string, sql: string) {
  const database = new DatabaseSync(path);
  database.exec(sql);
  database.close();
}

const sqlite = (path: string, onSetAside = () => {}) => openSqliteStore(path, { onSetAside });
const pg = (url: string) => closing(openPostgresStore(url, { onError() {} }));

/** Each gives two handles on one empty store, as two processes would hold. Add a new store here. */
const stores: Record<string, (() => Promise<Store[]>) | undefined> = {
  memory: async () => Array(2).fill(createMemoryStore()),
  SQLite: async () =>
    Array(2)
      .fill(tempFile())
      .map((path) => closing(sqlite(path))),
  PostgreSQL:
    postgres &&
    (async () =>
      Array(2)
        .fill(await postgres.createDatabase())
        .map(pg)),
};

describe.for(Object.keys(stores))("%s", (name) => {
  const it = test.skipIf(!stores[name]);
  const open = stores[name]!;
  const race = (pair: Store[], write) =>
    Promise.all(Array.from({ length: 20 }, (_, i) => write(pair[i % 2], i)));

  it("gives an entry back whole", async () => {
    const [a, b] = await open();
    const stored = entry("k", {
      question: question("t"),
      receipt: { body: { n: [1, null] } },
      expiresAt: NOW + 0.5,
    });
    expect(await b.get("k")).toBeUndefined();
    expect(await a.compareAndSet(undefined, stored)).toBe("stored");
    expect(await b.get("k")).toEqual(stored);
  });

  it("lets one of many racing writes win", async () => {
    const pair = await open();
    const opened = await race(pair, (store) => store.compareAndSet(undefined, entry("k"), { maxOpen: 1 }));
    expect(opened.toSorted()).toEqual([...Array(19).fill("conflict"), "stored"]);
    const current = (await pair[0].get("k"))!;
    const spent = await race(pair, (store, i) =>
      store.compareAndSet(current, changed(current, { status: "closed" }), { durable: i % 4 < 2 }),
    );
    expect(spent.filter((result) => result === "stored")).toHaveLength(1);
  });

  it("tells a later approval from an earlier one at the same revision", async () => {
    const [store] = await open();
    const [first, second] = [entry("k"), entry("k")];
    await store.compareAndSet(undefined, first);
    await store.compareAndSet(first, second);
    expect(await store.compareAndSet(first, changed(first, { status: "approved" }))).toBe("conflict");
  });

  it("caps each sandbox's open approvals through a race", async () => {
    const pair = await open();
    const results = await race(pair, (store, i) =>
      store.compareAndSet(undefined, entry(`k${i}`), { maxOpen: 3 }),
    );
    expect(results.toSorted()).toEqual([...Array(17).fill("full"), ...Array(3).fill("stored")]);
    const [store] = pair;
    expect(await store.compareAndSet(undefined, entry("other", { sandboxId: "s2" }), { maxOpen: 3 })).toBe(
      "stored",
    );
    const winner = (await store.get(`k${results.indexOf("stored")}`))!;
    await store.compareAndSet(winner, changed(winner, { status: "denied" }));
    expect(await store.compareAndSet(undefined, entry("next"), { maxOpen: 3 })).toBe("stored");
    expect(await store.count()).toEqual({ entries: 5, open: 4 });
  });

  it("lists the open entries of owners whose lease has run out", async () => {
    const [store] = await open();
    for (const owner of ["live", "dead", "never"])
      await store.compareAndSet(undefined, entry(owner, { owner }));
    await store.compareAndSet(undefined, entry("settled", { owner: "dead", status: "denied" }));
    await store.lease("live", 0);
    await store.lease("live", 600_000);
    await store.lease("dead", 20);
    // A replica whose clock is far ahead must not end the others' leases.
    await store.sweep(NOW + 1);
    await expect
      .poll(async () => (await store.orphans()).map(({ key }) => key).toSorted())
      .toEqual(["dead", "never"]);
  });

  it("remembers a topic's last refusal until it is swept", async () => {
    const [store] = await open();
    for (const age of [1, 2]) {
      await store.compareAndSet(
        undefined,
        entry(`k${age}`, { status: "denied", question: question("t"), refusedAt: NOW - age, expiresAt: NOW }),
      );
    }
    await store.compareAndSet(undefined, entry("kept"));
    expect([await store.lastRefusal("t"), await store.lastRefusal("u")]).toEqual([NOW - 1, undefined]);
    await store.sweep(NOW);
    expect([await store.lastRefusal("t"), await store.count()]).toEqual([undefined, { entries: 1, open: 1 }]);
  });
});

describe("the state file", () => {
  test("is private, and opens again whole", async () => {
    const path = tempFile();
    const [store, stored] = [sqlite(path), entry("k")];
    await store.compareAndSet(undefined, stored);
    for (const suffix of ["", "-wal", "-shm"]) expect(statSync(path + suffix).mode & 0o777).toBe(0o600);
    await store.close();
    expect(await closing(sqlite(path)).get("k")).toEqual(stored);
  });

  test.for(
    Object.entries({
      "the preview's JSON": (path) => writeFileSync(path, JSON.stringify({ entries: [] })),
      "another program's database": (path) => execute(path, "CREATE TABLE notes (text)"),
      "a damaged database": async (path) => {
        await sqlite(path).close();
        writeFileSync(path, readFileSync(path).fill(0xff, 4096));
      },
    }),
  )("is set aside unchanged when it is %s", async ([, write]) => {
    const path = tempFile();
    await write(path);
    const [before, onSetAside] = [readFileSync(path), vi.fn()];
    expect(await closing(sqlite(path, onSetAside)).compareAndSet(undefined, entry("k"))).toBe("stored");
    expect(readFileSync(onSetAside.mock.calls[0][1])).toEqual(before);
  });

  test("of a newer release is refused and left alone", async () => {
    const path = tempFile();
    await sqlite(path).close();
    execute(path, "PRAGMA user_version = 99");
    expect(() => sqlite(path)).toThrow(/newer release/);
    expect(readdirSync(join(path, ".."))).toEqual(["state.db"]);
  });

  test("that cannot be made is one plain error", () => {
    const path = tempFile();
    writeFileSync(path, "");
    expect(() => sqlite(join(path, "state.db"))).toThrow(StateFileError);
  });
});

describe.skipIf(!postgres)("the shared database", () => {
  test("is set up once by replicas that start together, and refused when newer", async () => {
    const url = await postgres!.createDatabase();
    await Promise.all(Array.from({ length: 6 }, () => pg(url).count()));
    expect(await postgres!.sql(url, "SELECT version FROM oked_migrations")).toBe("1");
    await postgres!.sql(url, "INSERT INTO oked_migrations VALUES (99)");
    await expect(pg(url).count()).rejects.toThrow(/newer release/);
  });

  test("keeps a durable write through a crash, and serves again by itself", async () => {
    const url = await postgres!.createDatabase();
    await postgres!.sql(url, `ALTER DATABASE ${url.split("/").at(-1)} SET synchronous_commit = off`);
    const [store, late, stored] = [pg(url), pg(url), entry("k")];
    await store.compareAndSet(undefined, stored, { durable: true });
    await postgres!.stop("crash");
    await expect(store.get("k")).rejects.toThrow(/ECONNREFUSED|terminat/);
    await expect(late.get("k")).rejects.toThrow(/ECONNREFUSED/);
    await postgres!.start();
    expect([await store.get("k"), await late.get("k")]).toEqual([stored, stored]);
  });
});
