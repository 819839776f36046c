import type { Json, JsonObject } from "@oked-openshell/request";
import type { Context } from "./context.ts";
import { createEffect, createRead } from "./effect.ts";
import { normalFilePath } from "./github/files.ts";
import { shortBranchName } from "./github/branches.ts";
import { guessFromName } from "./guess.ts";
import { httpEffect, isRead, opaqueEffect } from "./http.ts";
import { Risk } from "./risk.ts";
import type { Effect, Scope } from "./types.ts";
import { asList, asObject, asText, withQuery } from "./values.ts";

/** It has no dot, so that a rule on `mcp.*` concerns tool calls and leaves the connection working. */
const PROTOCOL = "mcp";

const PROTOCOL_METHODS = new Set([
  "initialize",
  "ping",
  "tools/list",
  "prompts/list",
  "prompts/get",
  "resources/list",
  "resources/templates/list",
  "resources/read",
  "resources/subscribe",
  "resources/unsubscribe",
  "completion/complete",
  "logging/setLevel",
  "tasks/list",
  "tasks/get",
  "tasks/result",
]);
const NOTIFICATION = /^notifications\/[\w/]+$/;
const GITHUB_READ = /^(?:(?:get|list|search)_\w+|\w+_read)$/;

export function mcpEffects(context: Context, method: string, official: boolean): Effect[] {
  const { content, host } = context.request;
  if (isRead(context, method)) return [createRead(PROTOCOL, `Listen to the MCP server at ${host}`)];
  if (method === "DELETE" && content.type === "empty") {
    return [createRead(PROTOCOL, `Close an MCP session at ${host}`)];
  }
  if (content.type !== "mcp") return [opaqueEffect(context, method)];
  const effects = content.messages.map((message) => messageEffect(context, message, official));
  return method.toUpperCase() === "POST" ? effects : [httpEffect(context, method), ...effects];
}

function messageEffect(context: Context, message: JsonObject, official: boolean): Effect {
  const { host } = context.request;
  const method = asText(message["method"]);
  const params = asObject(message["params"]);
  if (method === undefined) return createRead(PROTOCOL, `Answer the MCP server at ${host}`);
  const summary = `Send MCP ${method} to ${host}`;
  if (PROTOCOL_METHODS.has(method) || NOTIFICATION.test(method)) {
    return createRead(PROTOCOL, summary, { fields: { ...params, method } });
  }
  const tool = asText(params["name"]);
  if (method === "tools/call" && tool) return toolEffect(context, tool, params["arguments"], official);
  const risk = new Risk(method === "tools/call" ? "high_stakes" : guessFromName(method).tier);
  return createEffect(
    { operation: "http.POST", kind: "unknown", source: "default", summary, fields: message },
    risk,
  );
}

function toolEffect({ request }: Context, tool: string, sent: Json | undefined, official: boolean): Effect {
  const args = sent === undefined ? {} : asObject(sent) === sent ? asObject(sent) : { arguments: sent };
  const operation = `mcp.${tool}`;
  const fields = withQuery(args, request);
  const scope = official ? githubScope(args) : {};
  const summary = `Call MCP tool ${tool} ${scope.repo ? `in ${scope.repo}` : `on ${request.host}`}`;
  if (official && GITHUB_READ.test(tool)) return createRead(operation, summary, { fields, scope });

  const { kind, tier } = guessFromName(tool);
  const risk = new Risk(tier);
  const draft = {
    operation,
    kind,
    summary,
    source: "oked",
    fields,
    scope,
    resource: scope.repo ?? null,
  } as const;
  if (!official || tool !== "merge_pull_request") return createEffect(draft, risk);
  risk.note("A merge through MCP cannot be held to a commit, so whatever the head is by then will merge.");
  const pin = { commit: null, sentByAgent: false };
  return createEffect({ ...draft, scope: { ...scope, branch: null, base: null }, pin }, risk);
}

/** The tools of GitHub's own server share these argument names. */
function githubScope({ owner, repo, branch, base, path, files }: JsonObject): Scope {
  const paths = [...asList(path), ...asList(files).map((file) => asObject(file)["path"])];
  const nameOf = (value: Json): string | null => (typeof value === "string" ? shortBranchName(value) : null);
  return {
    ...(repo !== undefined && {
      repo: typeof owner === "string" && typeof repo === "string" ? `${owner}/${repo}` : null,
    }),
    ...(branch !== undefined && { branch: nameOf(branch) }),
    ...(base !== undefined && { base: nameOf(base) }),
    ...(paths.length > 0 && {
      file: paths.every((item) => typeof item === "string") ? paths.map(normalFilePath) : null,
    }),
  };
}
