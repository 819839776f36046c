import type { Services } from "./http/context.ts";
import { covers } from "./store/people.ts";
import type { StartSurface, Surface } from "./surface.ts";

/** Starts a surface, and keeps it told of every approval. */
export function attachSurface(
  start: StartSurface,
  services: Services,
  publicUrl: string | undefined,
): Surface {
  const { store, desk, log } = services;
  const { database, approvals, people, passes } = store;
  const surface = start({
    openTables(name, migrations) {
      database.migrate(name, migrations);
      return database.sqlite;
    },
    pending: () => approvals.pending(null).map(({ approval }) => approval),
    approval: (id) => approvals.find(id)?.approval,
    person: (id) => people.find(id),
    peopleOf: (group) => people.list().filter(({ groups }) => covers(groups, group)),
    redeemLinkCode: (code) => passes.spend("link_code", code.trim().toUpperCase()),
    decide: (choice) => desk.decide(choice),
    publicUrl,
    log,
  });
  desk.watch({
    onAsked: ({ approval }) => surface.onAsked(approval),
    onSettled: ({ approval }) => surface.onSettled(approval),
  });
  return surface;
}
