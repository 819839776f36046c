import { isIPv6 } from "node:net";
import type { Address } from "./http/listener.ts";
import type { Store } from "./store/index.ts";
import type { Person } from "./surface.ts";

/** The URL by which this machine reaches a listener. */
export function urlOf({ host, port }: Address): string {
  const name = host === "0.0.0.0" || host === "::" ? "127.0.0.1" : host;
  return `http://${isIPv6(name) ? `[${name}]` : name}:${port}`;
}

/** The token follows a `#`, so no proxy logs it, and a chat app that fetches a preview does not spend it. */
export function signInLinkFor({ passes }: Store, dashboardUrl: string, person: Person): string {
  return `${dashboardUrl}/#sign-in=${passes.issue("sign_in", person)}`;
}

/** The service notes its address, so that the command line's links are right even when port 0 chose it. */
export function saveDashboardUrl({ database }: Store, url: string): void {
  database.run("REPLACE INTO settings VALUES ('dashboard_url', :url)", { url });
}

export function savedDashboardUrl({ database }: Store): string | undefined {
  return database.get<{ value: string }>("SELECT value FROM settings WHERE name = 'dashboard_url'")?.value;
}
