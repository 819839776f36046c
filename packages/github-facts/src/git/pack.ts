import { setImmediate } from "node:timers/promises";
import { type Failure, toFailure } from "../failure.ts";
import { applyDelta } from "./delta.ts";
import { type Entry, readEntries } from "./entries.ts";
import { createPackLimits, type PackMemory } from "./limits.ts";
import { type Commit, type GitObject, idOf, parseCommit } from "./objects.ts";

/** How long reading may hold the event loop before other requests get a turn. */
const SLICE_MS = 4;

/** A commit's ancestors, as far as the pack has them. */
export interface Ancestry {
  /** Nearest first, starting with the commit itself. */
  readonly commits: ReadonlyMap<string, Commit>;
  /** Where the pack ends: the ancestors that it names and lacks. */
  readonly boundary: readonly string[];
}

/**
 * The commits and trees of a pack, read only as far as a question needs. Objects are found by their
 * hash, so whatever is found is true, even in a pack that is cut short or damaged further on.
 */
export interface Pack {
  /** Among what has been read. */
  peek(id: string, type: GitObject["type"]): Buffer | undefined;
  /** Reads on until the object turns up. */
  find(id: string, type: GitObject["type"]): Promise<Buffer | undefined>;
  ancestry(id: string): Promise<Ancestry>;
  /** Ids of the objects that deltas wait for, in the pack's order. */
  missingBases(): string[];
  /** Adds an object that a thin pack's deltas may build on. It does not become part of the pack. */
  supply(object: GitObject): void;
  /** Why some of the pack could not be read. */
  readonly fault: Failure | undefined;
  close(): Promise<void>;
}

type Delta = Extract<Entry, { type: "delta" }>;
type Resolved = GitObject & { readonly depth: number; readonly isSupplied?: true };

export function openPack(bytes: Uint8Array, memory: PackMemory): Pack {
  const limits = createPackLimits(memory);
  const entries = readEntries(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length), limits);
  /** By id, and by offset. */
  const objects = new Map<string | number, Resolved>();
  const skipped = new Set<string | number>();
  const waiting = new Map<string | number, Delta[]>();
  const ready: [Delta, Resolved][] = [];
  let isAmongCommits = false;
  let isClosed = false;
  let fault: Failure | undefined;
  let turn: Promise<unknown> = Promise.resolve();
  let sliceEnd = 0;

  function add(object: Resolved, keys: (string | number)[]): void {
    for (const key of keys) {
      objects.set(key, object);
      for (const delta of waiting.get(key) ?? []) ready.push([delta, object]);
      waiting.delete(key);
    }
  }

  function accept(entry: Entry): void {
    if (entry.type !== "delta") isAmongCommits = entry.type === "commit" || entry.type === "tag";
    if (entry.type === "commit" || entry.type === "tree") {
      limits.hold(entry.data.length);
      const object = { type: entry.type, data: entry.data, depth: 0 };
      add(object, [idOf(object), entry.offset]);
    } else if (entry.type === "delta" && !skipped.has(entry.base)) {
      limits.hold(entry.data.length);
      const base = objects.get(entry.base);
      if (base) ready.push([entry, base]);
      else if (!waiting.get(entry.base)?.push(entry)) waiting.set(entry.base, [entry]);
    } else {
      skipped.add(entry.offset);
    }
  }

  function resolve(delta: Delta, base: Resolved): void {
    limits.checkDepth(base.depth + 1);
    const data = applyDelta(base.data, delta.data, (size) => limits.hold(size));
    const object = { type: base.type, data, depth: base.depth + 1 };
    add(object, [idOf(object), delta.offset]);
  }

  async function breathe(): Promise<void> {
    await setImmediate();
    sliceEnd = performance.now() + SLICE_MS;
  }

  async function readUntil(isDone: () => boolean): Promise<void> {
    while (!isClosed && !isDone()) {
      if (performance.now() > sliceEnd) await breathe();
      try {
        const next = ready.pop();
        if (next) {
          resolve(...next);
        } else {
          const { value } = await entries.next();
          if (!value) return;
          accept(value);
        }
      } catch (error) {
        fault ??= toFailure(error);
      }
    }
  }

  async function walk(tip: string): Promise<Ancestry> {
    // Clients write all commits together, so the rest of the pack can stay unread.
    await readUntil(() => objects.has(tip) && !isAmongCommits && ready.length === 0);
    const commits = new Map<string, Commit>();
    const boundary: string[] = [];
    const reached = new Set([tip]);
    for (const id of reached) {
      if (performance.now() > sliceEnd) await breathe();
      limits.walk(1);
      const data = peek(id, "commit");
      const commit = data && parseCommit(data);
      limits.walk(commit?.parents.length ?? 0);
      if (commit) commits.set(id, commit);
      else boundary.push(id);
      for (const parent of commit?.parents ?? []) reached.add(parent);
    }
    return { commits, boundary };
  }

  function peek(id: string, type: GitObject["type"]): Buffer | undefined {
    const object = objects.get(id);
    return object?.type === type && !object.isSupplied ? object.data : undefined;
  }

  /** One job at a time, so that the slices of several do not add up. */
  function inTurn<T>(job: () => Promise<T>): Promise<T> {
    const result = turn.then(job);
    turn = result.catch(() => undefined);
    return result;
  }

  return {
    peek,
    find: (id, type) => inTurn(() => readUntil(() => objects.has(id))).then(() => peek(id, type)),
    ancestry: (id) => inTurn(() => walk(id)),
    missingBases: () => [...waiting.keys()].filter((base) => typeof base === "string"),
    supply(object) {
      const id = idOf(object);
      if (!objects.has(id)) add({ ...object, depth: 0, isSupplied: true }, [id]);
    },
    get fault() {
      return fault;
    },
    close() {
      isClosed = true;
      return inTurn(async () => limits.release());
    },
  };
}
