import { isIP } from "node:net";
import type { Call } from "../http/context.ts";
import { Refusal } from "../http/refusal.ts";

/** Where the operator says that the dashboard is. */
export interface Site {
  readonly listenHost: string;
  readonly publicUrl: URL | undefined;
}

/** DNS rebinding needs a name that the attacker controls. Any port will do, so that a tunnel works. */
function isOurs(hostname: string, { listenHost, publicUrl }: Site): boolean {
  const isAddress = isIP(hostname.replace(/^\[|\]$/g, "")) !== 0;
  return isAddress || ["localhost", listenHost, publicUrl?.hostname].includes(hostname);
}

/** Refuses a request that came by another site's name, or from another site's page. */
export function checkSite({ req }: Call, site: Site): void {
  const reached = URL.parse(`http://${req.header("host")}`);
  if (!reached || !isOurs(reached.hostname, site)) {
    throw new Refusal("wrong_host", "To reach the dashboard by this name, make it self_hosted.public_url.");
  }
  const origin = req.header("origin");
  // Browsers name the origin of all but a plain read.
  if (origin === undefined && ["GET", "HEAD"].includes(req.method)) return;
  const { publicUrl } = site;
  // A page that came over plain HTTP must not act for the same name's HTTPS site.
  const isDowngrade = publicUrl?.protocol === "https:" && reached.host === publicUrl.host;
  if (origin && (origin === publicUrl?.origin || (origin === reached.origin && !isDowngrade))) return;
  throw new Refusal(
    "wrong_origin",
    "The request came from another site. Behind a proxy, set self_hosted.public_url.",
  );
}
