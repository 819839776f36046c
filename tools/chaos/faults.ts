import { execFile } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import type { Endpoint, Fault } from "@oked-openshell/testkit/oked";
import { allEnded } from "./all-ended.ts";
import type { Injected, Part } from "./check/history.ts";
import type { Random } from "./random.ts";
import type { Replica } from "./replica.ts";
import type { World } from "./world.ts";

interface Scene extends World {
  readonly random: Random;
  readonly replica: Replica;
  /** Lets the fault last a while. */
  readonly linger: () => Promise<void>;
}

/** Resolves once the fault is over. A clock step gives its size. */
type Inject = (scene: Scene) => Promise<number | void>;

const READS: readonly Endpoint[] = ["pending", "history", "receipt", "keys"];
export const CLOCK_STEPS_MS = [2000, 10_000, 60_000, 240_000];
const MAX_DELAY_MS = 3000;

const run = promisify(execFile);

const spoil =
  (endpoints: readonly Endpoint[], faultOf: (random: Random) => Fault): Inject =>
  async ({ oked, random, linger }) => {
    for (const endpoint of endpoints) oked.fail(endpoint, faultOf(random));
    await linger();
    oked.heal();
  };

const spoilGithub =
  (faults: readonly (number | "drop" | "rate_limit")[]): Inject =>
  async ({ github, random, linger }) => {
    github.fail(random.pick(faults), { times: Infinity });
    await linger();
    github.heal();
  };

const stepClock =
  (direction: 1 | -1): Inject =>
  async ({ replica, random, linger }) => {
    const offsetMs = direction * random.pick(CLOCK_STEPS_MS);
    replica.setClock(offsetMs);
    await linger();
    replica.setClock(0);
    return offsetMs;
  };

const restartDatabase =
  (how: "clean" | "crash"): Inject =>
  async ({ postgres, linger }) => {
    await postgres?.stop(how);
    await linger();
    await postgres?.start();
  };

const FAULTS: Readonly<Record<Exclude<Part, "database">, Record<string, Inject>>> = {
  server: {
    "kill -9": ({ replica }) => replica.restart("SIGKILL"),
    SIGTERM: ({ replica }) => replica.restart("SIGTERM"),
    async freeze({ replica, linger }) {
      replica.server.process.kill("SIGSTOP");
      await linger();
      replica.server.process.kill("SIGCONT");
    },
  },
  oked: {
    "OKed 429": spoil(["approve", ...READS], () => ({ status: 429 })),
    "OKed 5xx": spoil(["approve", ...READS], (random) => ({ status: random.pick([500, 502, 503]) })),
    "OKed 504 after the card": spoil(["approve"], () => ({ status: 504, afterCreating: true })),
    "OKed drops calls": spoil(["approve", ...READS], (random) => ({
      drop: true,
      times: random.between(1, 50),
    })),
    "OKed drops the call after the card": spoil(["approve"], () => ({ drop: true, afterCreating: true })),
    async "OKed delays calls"(scene) {
      await spoil(["approve", ...READS], (random) => ({ delayMs: random.between(200, MAX_DELAY_MS) }))(scene);
      // The fault lasts until the last delayed call has landed.
      await sleep(MAX_DELAY_MS);
    },
    "OKed drops held calls": async ({ oked }) => oked.dropHeldCalls(),
    async "OKed restarts with a new key"({ oked, linger }) {
      await oked.stop();
      oked.rotateKey();
      await linger();
      await oked.restart();
    },
  },
  github: {
    "GitHub 429": spoilGithub([429, "rate_limit"]),
    "GitHub 5xx or drop": spoilGithub([500, 502, "drop"]),
    async "GitHub delays calls"({ github, random, linger }) {
      github.latencyMs = random.between(200, MAX_DELAY_MS);
      await linger();
      github.latencyMs = 0;
    },
  },
  clock: { "clock forward": stepClock(1), "clock back": stepClock(-1) },
};

const SQLITE_FAULTS: Record<string, Inject> = {
  async "full disk"({ replica, linger }) {
    // A server does not start on a full disk, and a restart during the fault ends it early.
    await replica.started();
    const child = replica.server.process;
    async function limitFiles(bytes: string): Promise<void> {
      if (child.exitCode !== null || child.signalCode !== null) return;
      await run("prlimit", [`--pid=${child.pid}`, `--fsize=${bytes}:`]).catch((error: Error) => {
        if (!error.message.includes("No such process")) throw error;
      });
    }
    await limitFiles("0");
    await linger();
    await limitFiles("unlimited");
  },
};

const POSTGRES_FAULTS: Record<string, Inject> = {
  "database restart": restartDatabase("clean"),
  "database crash": restartDatabase("crash"),
  async "database refuses writes"({ postgres, linger }) {
    async function setReadOnly(value: "on" | "off"): Promise<void> {
      await postgres?.sql(postgres.url, `ALTER SYSTEM SET default_transaction_read_only = ${value}`);
      await postgres?.sql(postgres.url, "SELECT pg_reload_conf()");
    }
    await setReadOnly("on");
    await linger();
    await setReadOnly("off");
  },
};

export interface Weather {
  /** The bounds of how long a fault lasts. */
  readonly lastsMs: readonly [number, number];
  /** A part takes about this long, pauses included, to go through each of its faults once. */
  readonly roundMs: number;
  readonly isOver: (injected: readonly Injected[]) => boolean;
}

/** Each part meets its faults in shuffled rounds, one at a time. Faults of different parts overlap. */
export async function injectFaults(
  world: World,
  randomFor: (actor: string) => Random,
  { lastsMs, roundMs, isOver }: Weather,
): Promise<Injected[]> {
  const injected: Injected[] = [];
  const parts = { ...FAULTS, database: world.postgres ? POSTGRES_FAULTS : SQLITE_FAULTS };

  async function trouble(part: Part): Promise<void> {
    const random = randomFor(part);
    const faults = Object.entries(parts[part]);
    const linger = (): Promise<void> => sleep(random.between(...lastsMs));
    while (!isOver(injected)) {
      for (const [name, inject] of random.shuffled(faults)) {
        await sleep(random.between(0, roundMs / faults.length));
        const from = Date.now();
        const clockMs = await inject({ ...world, random, replica: random.pick(world.replicas), linger });
        injected.push({ name, part, from, to: Date.now(), clockMs: clockMs ?? 0 });
      }
    }
  }

  await allEnded((Object.keys(parts) as Part[]).map(trouble));
  return injected;
}
