import type { Log } from "@oked-openshell/gate";
import {
  createMemoryStore,
  openPostgresStore,
  openSqliteStore,
  StateFileError,
  type Store,
} from "@oked-openshell/retry-state";
import { databaseUrlOf, type Secrets, type Settings } from "../config/index.ts";
import { messageOf, UsageError } from "../errors.ts";

/** PostgreSQL when the config names a database, else the state file, else memory. */
export function openStore(settings: Settings, secrets: Secrets, log: Log): Store {
  const url = databaseUrlOf(settings, secrets);
  if (url)
    return openPostgresStore(url, {
      onError: (error) => log("store_error", { op: "connection", error: error.message }),
    });

  const file = settings.approval.state_file;
  return file === null ? createMemoryStore() : logFailedSaves(openStateFile(file, log), log);
}

function logFailedSaves(store: Store, log: Log): Store {
  return {
    ...store,
    compareAndSet: (current, next, options) =>
      store.compareAndSet(current, next, options).catch((error: unknown) => {
        log("state_file_error", { op: "save", error: messageOf(error) });
        throw error;
      }),
  };
}

function openStateFile(file: string, log: Log): Store {
  try {
    return openSqliteStore(file, {
      onSetAside(error, movedTo) {
        log("state_file_error", { op: "load", error: error.message, movedTo });
        console.error(`The state file could not be read (${error.message}), so it was moved to ${movedTo}.`);
      },
    });
  } catch (error) {
    throw error instanceof StateFileError ? new UsageError(error.message) : error;
  }
}
