import { createDesk } from "./desk.ts";
import { createApp } from "./http/app.ts";
import { type Address, createListeners } from "./http/listener.ts";
import { saveDashboardUrl, signInLinkFor, urlOf } from "./links.ts";
import { openStore } from "./store/index.ts";
import { attachSurface } from "./surface-host.ts";
import type { Log, StartSurface, Surface } from "./surface.ts";
import { throttle } from "./throttle.ts";

export interface ApproverOptions {
  /** Port 0 picks one. */
  readonly listen: Address;
  /** The SQLite file, which is made if it is missing. It holds the signing key. */
  readonly dataFile: string;
  /** Where people reach the dashboard, when that is through a proxy. */
  readonly publicUrl?: string | undefined;
  readonly telegram?: { readonly token: string; readonly apiUrl?: string | undefined } | undefined;
  /** Surfaces of your own, beside the dashboard and Telegram. */
  readonly surfaces?: readonly StartSurface[];
  readonly log: Log;
}

export interface Approver {
  /** The API, for a gate on this machine. It is always on loopback. */
  readonly url: string;
  /** The port of `listen`, never 0. */
  readonly port: number;
  /** The page, for people. */
  readonly dashboardUrl: string;
  /** A key that lasts as long as this process. After a restart, the next one finds the same approvals. */
  apiKeyFor(group: string): string;
  /**
   * A one-time link for the owner, who decides for every group. Once people have been added by name it is
   * the page's plain address, so that a team's start-up output holds no way in.
   */
  signInLink(): string;
  /** Pending approvals stay pending. */
  close(): Promise<void>;
}

/** A client trusts keys that come over plain HTTP only from loopback. */
const LOOPBACK_URL = /^http:\/\/(?:127\.0\.0\.1|\[::1\]|localhost):/;
const LOOPBACK = { host: "127.0.0.1", port: 0 };

async function surfacesOf({ surfaces = [], telegram }: ApproverOptions): Promise<readonly StartSurface[]> {
  if (!telegram) return surfaces;
  return [...surfaces, (await import("./telegram/index.ts")).createTelegramSurface(telegram)];
}

/**
 * Starts an approval service with OKed's API and a dashboard. It throws `ApproverError` for a file that it
 * cannot use, and Node's own error for a port that it cannot have. It does not speak TLS.
 *
 * @example
 * const approver = await startApprover({ listen: { host: "127.0.0.1", port: 0 }, dataFile, log });
 * console.log(approver.signInLink());
 */
export async function startApprover(options: ApproverOptions): Promise<Approver> {
  const { listen, log } = options;
  const publicUrl = options.publicUrl?.replace(/\/+$/, "");
  const site = { listenHost: listen.host, publicUrl: publicUrl ? new URL(publicUrl) : undefined };
  const starters = await surfacesOf(options);

  const warn = throttle(log);
  const store = openStore(options.dataFile);
  const desk = createDesk(store, log, warn);
  const listeners = createListeners((error) =>
    warn("approver_error", { op: "accept", error: error.message }),
  );
  const services = { store, desk, log, warn, recognize: listeners.recognize };
  const surfaces: Surface[] = [];
  let closed: Promise<void> | undefined;

  async function close(): Promise<void> {
    desk.close();
    await Promise.all([listeners.close(), ...surfaces.map((surface) => surface.close())]);
    store.close();
  }

  try {
    const app = createApp(services, site);
    const port = await listeners.open(listen, app);
    const listenUrl = urlOf({ ...listen, port });
    const url = LOOPBACK_URL.test(listenUrl)
      ? listenUrl
      : urlOf({ ...LOOPBACK, port: await listeners.open(LOOPBACK, app) });
    const dashboardUrl = publicUrl ?? listenUrl;
    saveDashboardUrl(store, dashboardUrl);
    for (const start of starters) surfaces.push(attachSurface(start, services, publicUrl));
    return {
      url,
      port,
      dashboardUrl,
      apiKeyFor: (group) => store.apiKeys.lend(group),
      signInLink() {
        const owner = store.people.loneOwner();
        return owner ? signInLinkFor(store, dashboardUrl, owner) : `${dashboardUrl}/`;
      },
      close: () => (closed ??= close()),
    };
  } catch (error) {
    await close();
    throw error;
  }
}
