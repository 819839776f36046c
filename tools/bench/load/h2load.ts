import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { type Call, dial, type Endpoint, send } from "./wire.ts";

/** When a request left, since the epoch, and how long its reply took. */
export type Timing = readonly [startMs: number, ms: number];

/** One kind of request in a load. */
export interface Source {
  readonly share: number;
  /** Half of its requests open an approval, and the others spend one. */
  readonly opens?: true;
  /** Gets ready to send `count` requests. Reading the timings is left until every source has finished. */
  prepare(count: number): () => Promise<() => Timing[]>;
}

export interface Repeated {
  readonly call: Call;
  readonly share: number;
  readonly streams: number;
}

/**
 * One h2load process that repeats a call which must pass. h2load does not read replies, so one is decoded
 * here, and it must then count exactly that many bytes for each: an error or a denial has another size.
 */
export async function repeat(folder: string, endpoint: Endpoint, repeated: Repeated): Promise<Source> {
  const { call, share, streams } = repeated;
  const session = dial(endpoint);
  const sample = await send(session, endpoint, call).finally(() => session.close());
  assert.equal(sample.verdict, "allow");

  const files = mkdtempSync(join(folder, "h2load-"));
  const [bodyFile, logFile] = [join(files, "body"), join(files, "log")];
  writeFileSync(bodyFile, call.bytes);
  const headers = Object.entries(endpoint.headers).flatMap(([name, value]) => ["-H", `${name}: ${value}`]);
  const args = [`-m${streams}`, "-d", bodyFile, `--log-file=${logFile}`, ...headers];

  function readTimings(): Timing[] {
    const rows = readFileSync(logFile, "utf8").trim().split("\n");
    rmSync(logFile);
    return rows.map((row) => {
      const [start, , duration] = row.split("\t");
      return [Number(start) / 1000, Number(duration) / 1000];
    });
  }

  return {
    share,
    prepare: (count) => async () => {
      const url = endpoint.url + call.method.path;
      const { stdout } = await promisify(execFile)("h2load", [`-n${count}`, ...args, url]);
      assert.ok(stdout.includes(` ${count} succeeded, 0 failed`), stdout);
      assert.ok(
        stdout.includes(`(${count * sample.bytes}) data`),
        `Not every reply was an allow.\n${stdout}`,
      );
      return readTimings;
    },
  };
}
