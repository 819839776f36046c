import { isReadMethod } from "@oked-openshell/request";
import type { Context } from "./context.ts";
import { createEffect, createRead, type Draft } from "./effect.ts";
import { bytesPreview } from "./preview.ts";
import { Risk } from "./risk.ts";
import type { Effect, Kind, Tier } from "./types.ts";
import { asList, asObject, bodyFields, withQuery } from "./values.ts";

const WRITES = new Set(["POST", "PUT", "PATCH"]);

/** A body that we have not seen could hold a method override. */
export function isRead({ request }: Context, method: string): boolean {
  return isReadMethod(method) && request.body !== "unseen";
}

/** A request that we know only by its method. */
export function httpEffect(context: Context, method: string, known: Partial<Draft> = {}): Effect {
  const { request } = context;
  const { content, host, path, route } = request;
  const verb = method.toUpperCase();
  const operation = `http.${verb}`;
  const summary = `${verb} ${host}${path}`;
  const fields = withQuery(bodyFields(content), request);
  if (isRead(context, method)) return createRead(operation, summary, { fields });

  const risk = new Risk(verb === "DELETE" ? "high_stakes" : "review");
  const isJsonRpc =
    content.type === "json" && asList(content.value).some((item) => "jsonrpc" in asObject(item));
  if (isJsonRpc && route.protocol === "http") {
    risk.note("This looks like JSON-RPC. If it is an MCP server, list its host and path in mcp_endpoints.");
  }
  const preview = content.type === "bytes" ? bytesPreview("Body", content.start) : undefined;
  const isPartial = content.type === "bytes" && content.start.length !== content.size;
  const fieldsComplete = !context.isUnread && !isPartial;
  const kind = kindOf(verb, context);
  return createEffect(
    { operation, kind, summary, source: "default", fields, fieldsComplete, preview, ...known },
    risk,
  );
}

/** At a route whose body says what is done, one that we could not read may do the worst. */
export function opaqueEffect(context: Context, method: string, known: Partial<Draft> = {}): Effect {
  const effect = httpEffect(context, method, { kind: "unknown", ...known });
  const tier: Tier = context.isUnread ? "high_stakes" : effect.tier;
  return { ...effect, tier, bestCase: tier, worstCase: tier };
}

function kindOf(verb: string, { request }: Context): Kind {
  if (verb === "DELETE") return "delete";
  return WRITES.has(verb) && request.content.type !== "unreadable" ? "write" : "unknown";
}
