import type { RequestListener } from "node:http";
import { getRequestListener } from "@hono/node-server";
import { Hono } from "hono";
import { createApiRoutes } from "../api/routes.ts";
import type { Site } from "../dashboard/guard.ts";
import { createDashboardRoutes } from "../dashboard/routes.ts";
import { messageOf } from "../errors.ts";
import type { Env, Services } from "./context.ts";
import { Refusal } from "./refusal.ts";

const POLICY = [
  "default-src 'none'",
  ...["script", "style", "img", "connect"].map((kind) => `${kind}-src 'self'`),
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  // The browser then refuses any attempt to parse a string as HTML.
  "require-trusted-types-for 'script'",
  "trusted-types 'none'",
];

const HEADERS = new Map([
  ["cache-control", "no-store"],
  ["content-security-policy", POLICY.join("; ")],
  ["cross-origin-opener-policy", "same-origin"],
  ["cross-origin-resource-policy", "same-origin"],
  ["referrer-policy", "same-origin"],
  ["x-content-type-options", "nosniff"],
  ["x-frame-options", "DENY"],
]);

export function createApp(services: Services, site: Site): RequestListener {
  const { store, warn } = services;
  const app = new Hono<Env>()
    .get("/health", (c) => c.json({ status: "ok" }))
    .get("/.well-known/oked-receipt-keys.json", (c) => c.json({ keys: store.notary.keys }))
    .route("/api/v1", createApiRoutes(services))
    .route("/", createDashboardRoutes(services, site));

  app.notFound((c) => c.json({ error: "There is nothing at this address.", code: "not_found" }, 404));
  app.onError((error, c) => {
    if (!(error instanceof Refusal)) {
      warn("approver_error", { op: "request", error: messageOf(error) });
      return c.json({ error: "The approver failed. Its log says why.", code: "internal" }, 500);
    }
    const { code, status, message } = error;
    const address = c.env.incoming.socket.remoteAddress ?? null;
    // A gate's every look at a pending approval is a 404.
    if (code !== "not_found") warn("approver_refused", { reason: code, address });
    return c.json({ error: message, code }, status);
  });

  // The gate may share this process, so the global Request and Response are left as they are.
  const handle = getRequestListener(app.fetch, { overrideGlobalObjects: false });
  return (request, response) => void handle(request, response.setHeaders(HEADERS));
}
