/// <reference types="node" preserve="true" />
export {
  type Decision,
  type Entry,
  ENTRY_TTL_MS,
  isOpen,
  type Opening,
  type Question,
  type Status,
} from "./entry.ts";
export { type Event, step } from "./machine.ts";
export { createMemoryStore } from "./memory-store.ts";
export { PATIENCE_MS } from "./patience.ts";
export { openPostgresStore } from "./postgres-store.ts";
export type { Decided, Progress } from "./progress.ts";
export type { Reply, Standing, Step, Tried } from "./retry.ts";
export { StateFileError } from "./sqlite-file.ts";
export { openSqliteStore } from "./sqlite-store.ts";
export type { Store, WriteOptions, WriteResult } from "./store.ts";
