import type { Socket } from "node:net";
import type { HttpBindings } from "@hono/node-server";
import type { Context } from "hono";
import type { Desk } from "../desk.ts";
import type { Store } from "../store/index.ts";
import type { Log } from "../surface.ts";

/** What the routes work with. */
export interface Services {
  readonly store: Store;
  readonly desk: Desk;
  readonly log: Log;
  /** For lines that others can cause at will. */
  readonly warn: Log;
  /** Marks a connection that has shown a key or a session. */
  readonly recognize: (socket: Socket) => void;
}

export interface Env<Variables extends object = object> {
  Bindings: HttpBindings;
  Variables: Variables;
}

export type Call = Pick<Context<Env>, "env" | "req">;
