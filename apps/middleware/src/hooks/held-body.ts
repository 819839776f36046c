import { type BodyCollector, MAX_BODY_BYTES } from "@oked-openshell/request";
import type { Lease } from "../budget.ts";
import { causeOf } from "../errors.ts";
import { createSpool } from "./spool.ts";

/** A body that waits for its verdict: its start in memory, and the rest on disk. */
export interface HeldBody extends Pick<BodyCollector, "soFar" | "end"> {
  readonly size: number;
  /** Holds all of the chunk, or none of it and says why not. */
  add(chunk: Uint8Array): Promise<string | undefined>;
  replay(): AsyncIterable<Uint8Array>;
  readonly release: () => void;
}

export interface Room {
  readonly memory: Lease;
  readonly disk: Lease;
  readonly maxBytes: number;
}

export function holdBody(collector: BodyCollector, { memory, disk, maxBytes }: Room): HeldBody {
  const spool = createSpool();
  let size = 0;

  return {
    get size() {
      return size;
    },
    async add(chunk) {
      const grown = size + chunk.length;
      if (grown > maxBytes) return `the body is larger than ${maxBytes} bytes`;
      if (!memory.growTo(Math.min(grown, MAX_BODY_BYTES))) return "this sandbox's share of memory is used up";
      if (grown > MAX_BODY_BYTES) {
        if (!disk.growTo(grown - MAX_BODY_BYTES)) return "this sandbox's share of the spool is used up";
        try {
          await spool.append(chunk.subarray(Math.max(MAX_BODY_BYTES - size, 0)));
        } catch (error) {
          return `the spool cannot be written: ${causeOf(error)}`;
        }
      }
      collector.add(chunk);
      size = grown;
      return undefined;
    },
    soFar: () => collector.soFar(),
    end: () => collector.end(),
    async *replay() {
      yield collector.soFar().start;
      yield* spool.read();
    },
    release() {
      memory.release();
      disk.release();
      spool.close();
    },
  };
}
