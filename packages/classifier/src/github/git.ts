import type { RefCommand, Route } from "@oked-openshell/request";
import { type Entry, LFS_LOCK, LFS_UPLOAD, restEntry } from "../catalog/catalog.ts";
import type { Context } from "../context.ts";
import { createRead } from "../effect.ts";
import { httpEffect, isRead, opaqueEffect } from "../http.ts";
import type { Effect } from "../types.ts";
import { bodyFields } from "../values.ts";
import type { Target } from "./call.ts";
import { judgePush } from "./judges/push.ts";
import { writeEffect } from "./write.ts";

type GitRoute = Extract<Route, { protocol: "git" }>;

const LFS_ENDPOINT =
  /\/info\/lfs\/(objects\/batch|objects\/[\da-f]+\/verify|locks\/verify|locks|locks\/\w+\/unlock)\/?$/;

export function gitEffects(context: Context, method: string, route: GitRoute): Effect[] {
  const { repo, service } = route;
  const scope = { repo };
  const isPost = method.toUpperCase() === "POST";
  if (isRead(context, method) || (isPost && service === "upload-pack")) return [readOf(repo)];
  if (!isPost || service === "info-refs") return [httpEffect(context, method, { scope })];
  if (service === "lfs") return [lfsEffect(context, route)];

  const { content } = context.request;
  if (content.type !== "push") {
    const known = { summary: `Push to unknown refs in ${repo}`, resource: repo };
    return [opaqueEffect(context, method, { ...known, scope: { repo, branch: null, file: null } })];
  }
  if (content.commands.length === 0) return [readOf(repo)];
  return content.commands.map((command) => commandEffect(context, route, command, content.options));
}

function readOf(repo: string): Effect {
  return createRead("github.read", `Read ${repo} with git`, { scope: { repo } });
}

function targetOf({ site, repo }: GitRoute, ref?: string): Target {
  return { site, repo, ref, pull: () => ({ unknown: "No pull request is named." }) };
}

function commandEffect(
  context: Context,
  route: GitRoute,
  command: RefCommand,
  options: readonly string[],
): Effect {
  const { ref, from, to } = command;
  const entry = restEntry(to === null ? "git.deleteRef" : from === null ? "git.createRef" : "git.updateRef");
  const args = {
    ref,
    ...(to !== null && { sha: to }),
    ...(from !== null && { before: from }),
    ...(options.length > 0 && { push_options: options }),
  };
  const judge = to === null ? undefined : judgePush({ ref, from, to });
  return writeEffect(
    { context, entry, target: targetOf(route, ref), params: {}, args },
    { fields: args, judge },
  );
}

/** An upload only stores objects, as a blob does: nothing refers to them until a push that we judge. */
function lfsEffect(context: Context, route: GitRoute): Effect {
  const { path, content } = context.request;
  const endpoint = LFS_ENDPOINT.exec(path)?.[1];
  const args = bodyFields(content);
  const write = (entry: Entry): Effect =>
    writeEffect({ context, entry, target: targetOf(route), params: {}, args }, { fields: args });

  if (endpoint?.endsWith("/verify")) return readOf(route.repo);
  if (endpoint?.startsWith("locks")) return write(LFS_LOCK);
  if (endpoint && content.type === "json" && args["operation"] === "download") return readOf(route.repo);
  if (endpoint && (args["operation"] === "upload" || context.isUnread)) return write(LFS_UPLOAD);
  return httpEffect(context, "POST", { scope: { repo: route.repo } });
}
