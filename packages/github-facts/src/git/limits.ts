import { Failure } from "../failure.ts";

const MIB = 1024 * 1024;
/** About as many commits as fit in the 4 MiB of a pack that is in memory. */
const MAX_OBJECTS = 20_000;
/** A root tree of 50,000 entries. */
const MAX_OBJECT_BYTES = 2 * MIB;
/** Five times git's default depth. */
const MAX_DELTA_DEPTH = 250;
/** Commits and links to parents. Each pushed ref walks its history twice, and refs may share it. */
const MAX_WALK_STEPS = 200_000;
/** Files count too: only inflating one shows where the next object starts. */
const MAX_INFLATED_BYTES = 64 * MIB;
/** Commits, trees and deltas stay in memory until the request's lookups end. */
const MAX_HELD_BYTES = 32 * MIB;
/** Over all packs together. A small pack is exempt, so that large ones cannot shut it out. */
const MAX_SHARED_BYTES = 128 * MIB;
const SMALL_PACK_BYTES = MIB;

/** The bytes that all open packs hold. */
export interface PackMemory {
  held: number;
}

/** Each check throws a `Failure` that names the limit. */
export interface PackLimits {
  /** Before an entry is inflated. */
  inflate(bytes: number): void;
  /** Before an object or delta is kept. */
  hold(bytes: number): void;
  checkDepth(depth: number): void;
  walk(steps: number): void;
  release(): void;
}

export function createPackLimits(memory: PackMemory): PackLimits {
  let objects = 0;
  let inflated = 0;
  let held = 0;
  let walked = 0;

  return {
    inflate(bytes) {
      check(++objects <= MAX_OBJECTS, "has too many objects");
      check(bytes <= MAX_OBJECT_BYTES, "has an object too large");
      check((inflated += bytes) <= MAX_INFLATED_BYTES, "inflates too far");
    },
    hold(bytes) {
      check(bytes <= MAX_OBJECT_BYTES, "has an object too large");
      check(held + bytes <= MAX_HELD_BYTES, "inflates too far");
      if (held + bytes > SMALL_PACK_BYTES && memory.held + bytes > MAX_SHARED_BYTES) {
        throw new Failure("Too many large packs are being inspected at once.");
      }
      held += bytes;
      memory.held += bytes;
    },
    checkDepth: (depth) => check(depth <= MAX_DELTA_DEPTH, "has deltas too deep"),
    walk: (steps) => check((walked += steps) <= MAX_WALK_STEPS, "has too much history"),
    release() {
      memory.held -= held;
      held = 0;
    },
  };
}

function check(isWithin: boolean, fault: string): void {
  if (!isWithin) throw new Failure(`The pack ${fault} to be inspected.`);
}
