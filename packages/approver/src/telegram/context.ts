import type { Log, SurfaceHost } from "../surface.ts";
import type { Bot } from "./bot.ts";
import type { Tables } from "./tables.ts";

export interface Context {
  readonly host: SurfaceHost;
  readonly tables: Tables;
  readonly bot: Bot;
  /** The group of each pending approval, by id, oldest first. */
  readonly pending: ReadonlyMap<string, string>;
  /** For lines that a stranger or an outage could cause without end. */
  readonly warn: Log;
  readonly onError: (error: unknown, chatId?: number) => void;
}
