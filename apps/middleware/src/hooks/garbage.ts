import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";

const BYTES_BETWEEN_SWEEPS = 2 * 1024 * 1024;

let sinceSweep = 0;
let collect: NodeJS.GCFunction | undefined;

/**
 * Each streamed chunk leaves several dead buffers, and little on the heap to prompt V8, which lets tens of
 * megabytes of them gather. A minor collection every few megabytes is quick, and keeps memory flat.
 */
export function noteStreamed(bytes: number): void {
  sinceSweep += bytes;
  if (sinceSweep < BYTES_BETWEEN_SWEEPS) return;
  sinceSweep = 0;
  if (!collect) {
    setFlagsFromString("--expose-gc");
    collect = runInNewContext("gc") as NodeJS.GCFunction;
  }
  collect({ type: "minor" });
}
