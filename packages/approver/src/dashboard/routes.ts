// The page and the calls that it makes. Only a session opens these: an API key counts for nothing here.
import { Hono } from "hono";
import * as z from "zod";
import { readAssets } from "../assets.ts";
import type { Env, Services } from "../http/context.ts";
import { checked, readJson } from "../http/input.ts";
import { Refusal } from "../http/refusal.ts";
import { LIMITS } from "../limits.ts";
import { covers } from "../store/people.ts";
import type { Person } from "../surface.ts";
import { checkSite, type Site } from "./guard.ts";
import { detailsOf, filterSchema, historyPage } from "./history.ts";
import { awaitNews, viewSchema } from "./queue.ts";
import { createSessions, type Sessions } from "./session.ts";

const signInSchema = z.object({ token: z.string() });
const choiceSchema = z.object({
  decision: z.enum(["approved", "denied"]),
  confirmed: z.boolean().optional(),
});

/** Another group's approval looks the same as none. */
const unknownApproval = (): Refusal => new Refusal("not_found", "There is no such approval in your groups.");

function createPersonRoutes(services: Services, sessions: Sessions): Hono<Env<{ person: Person }>> {
  const { store, desk, log, recognize } = services;
  const routes = new Hono<Env<{ person: Person }>>();

  routes.use(async (c, next) => {
    c.set("person", sessions.personOf(c));
    recognize(c.env.incoming.socket);
    await next();
  });

  routes.get("/me", (c) => {
    const { name, groups: scope } = c.var.person;
    const hasHistory = store.search.find({ scope }, 1).length > 0;
    return c.json({ name, groups: store.groups.names(scope), hasHistory });
  });

  routes.post("/sign-out", (c) => {
    sessions.end(c);
    return c.json({});
  });

  routes.post("/queue", async (c) => {
    const view = await readJson(c, viewSchema, LIMITS.pageBodyBytes);
    const { socket } = c.env.incoming;
    return c.json(
      (await awaitNews(
        store,
        view,
        () => sessions.personOf(c),
        () => !socket.destroyed,
      )) ?? {},
    );
  });

  routes.get("/approvals/:id", (c) => {
    const found = store.approvals.find(c.req.param("id"));
    if (!found || !covers(c.var.person.groups, found.approval.group)) throw unknownApproval();
    return c.json(detailsOf(store, found));
  });

  routes.post("/approvals/:id", async (c) => {
    const choice = await readJson(c, choiceSchema, LIMITS.pageBodyBytes);
    const personId = sessions.personOf(c).id;
    const result = desk.decide({ ...choice, approvalId: c.req.param("id"), personId, channel: "dashboard" });
    if (result.status === "not_allowed") throw unknownApproval();
    return c.json(result, result.status === "decided" ? 200 : 409);
  });

  routes.get("/history", async (c) =>
    c.json(await historyPage(store, c.var.person, checked(filterSchema, c.req.query()))),
  );

  routes.get("/export", (c) => {
    const { receipts, zip } = store.ledger.bundle(store.groups.names(c.var.person.groups));
    log("approver_exported", { person: c.var.person.name, receipts });
    return c.body(zip, 200, { "content-type": "application/zip" });
  });
  return routes;
}

export function createDashboardRoutes(services: Services, site: Site): Hono<Env> {
  const assets = readAssets();
  const sessions = createSessions(services.store);
  const routes = new Hono<Env>();

  routes.use(async (c, next) => {
    checkSite(c, site);
    await next();
  });

  routes.on("GET", ["/", "/assets/:name"], (c) => {
    const asset = assets.get(c.req.param("name") ?? "index.html");
    return asset ? c.body(asset.text, 200, { "content-type": asset.type }) : c.notFound();
  });

  routes.post("/dashboard/sign-in", async (c) => {
    const { token } = await readJson(c, signInSchema, LIMITS.pageBodyBytes);
    const { person, pageKey } = sessions.begin(c, token);
    services.log("approver_signed_in", { person: person.name, address: c.env.incoming.socket.remoteAddress });
    return c.json({ pageKey });
  });

  return routes.route("/dashboard", createPersonRoutes(services, sessions));
}
