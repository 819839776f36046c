import type { JsonObject } from "@oked-openshell/request";
import { aliasesOf, type Entry, familyOf } from "../catalog/catalog.ts";
import type { Family } from "../catalog/families.ts";
import { isUnknown, known, type Lookup } from "../context.ts";
import { createEffect, createRead } from "../effect.ts";
import { textPreview } from "../preview.ts";
import { Risk } from "../risk.ts";
import type { Effect, Scope } from "../types.ts";
import type { Call, Finding, Judge, Target } from "./call.ts";
import { checkText } from "./comment-text.ts";
import { JUDGES } from "./judges/index.ts";

/** For a write that has no judge to rank its fields: those that grant or expose, in that order. */
const GRAVE_FIELDS = `visibility private public permission permissions role role_name new_owner read_only
  enforcement bypass_actors allow_force_pushes allow_deletions enforce_admins required_pull_request_reviews
  required_status_checks restrictions reviewers rules config url events active enabled state`.split(/\s+/);

interface Profile extends Pick<Family, "tier" | "postsText"> {
  readonly judge: Judge | undefined;
  readonly aliases: readonly string[];
}

const profiles = new WeakMap<Entry, Profile>();

/** How a write was sent, which its judgement does not depend on. */
export interface Spelling extends Partial<Pick<Effect, "paths" | "method" | "repeatedFields">> {
  readonly fields: JsonObject;
  /** Takes the place of the operation's own judge. */
  readonly judge?: Judge;
}

/** Judges one write of the catalog. REST, GraphQL and git all end here. */
export function writeEffect(sent: Omit<Call, "risk">, spelling: Spelling): Effect {
  const { context, entry, target, args, params } = sent;
  const { tier, postsText, judge, aliases } = profileOf(entry);
  const operation = `github.${entry.operation}`;
  const fieldsComplete = !context.isUnread;
  if (tier === "safe") {
    const summary = inRepository(entry.summary, target);
    return createRead(operation, summary, { ...spelling, scope: scopeOf(target), fieldsComplete });
  }

  const call = { context, entry, target, args, params, risk: new Risk(tier) };
  const finding = (spelling.judge ?? judge)?.(call) ?? {};
  if (postsText) checkText(call);
  const fields = finding.fields ? { ...spelling.fields, ...finding.fields } : spelling.fields;
  const summary = finding.summary ?? plainSummary(call);
  for (const repo of [target.repo, ...(target.otherRepos ?? [])]) checkListed(call, repo);
  if (isUnknown(target.repo)) call.risk.note(`The repository is not known. ${target.repo.unknown}`);

  const { resource, link } = locate(target, finding);
  return createEffect(
    {
      resource,
      link,
      paths: spelling.paths,
      method: spelling.method,
      repeatedFields: spelling.repeatedFields?.filter((name) => !Object.hasOwn(finding.fields ?? {}, name)),
      operation,
      aliases,
      kind: entry.deletes ? "delete" : "write",
      source: "catalog",
      summary: finding.namesRepo ? summary : inRepository(summary, target),
      scope: { ...scopeOf(target), ...finding.scope },
      fields,
      fieldsComplete,
      keyFields: (finding.keyFields ?? GRAVE_FIELDS).filter((name) => Object.hasOwn(fields, name)),
      preview: finding.preview ?? textPreview("Text", call.args["body"]),
      pin: finding.pin,
      changesRepository: finding.changesRepository,
    },
    call.risk,
  );
}

export function scopeOf({ repo }: Pick<Target, "repo">): Scope {
  return repo === null ? {} : { repo: known(repo) ?? null };
}

function profileOf(entry: Entry): Profile {
  const profile = profiles.get(entry) ?? {
    ...(familyOf(entry.operation) ?? { tier: "high_stakes" }),
    judge: JUDGES[entry.operation],
    aliases: Object.freeze(aliasesOf(entry)),
  };
  profiles.set(entry, profile);
  return profile;
}

/** GitHub's own words, and whom or what they are about. */
function plainSummary({ entry, params, target }: Call): string {
  const names = Object.entries(params).map(([name, value]) =>
    name.endsWith("_number") ? `#${value}` : value,
  );
  if (names.length === 0 && target.number !== undefined) names.push(`#${target.number}`);
  else if (names.length === 0 && target.label !== undefined) names.push(target.label);
  return names.length > 0 ? `${entry.summary} (${names.join(", ")})` : entry.summary;
}

function inRepository(summary: string, { repo, repositoryId }: Target): string {
  if (typeof repo === "string") return `${summary} in ${repo}`;
  return repositoryId === undefined ? summary : `${summary} in repository id ${repositoryId}`;
}

/** A write that concerns no repository, or one that we cannot name, is outside the list too. */
function checkListed({ context, risk }: Call, repo: Lookup<string> | null): void {
  const { isListed } = context.settings;
  if (!isListed || (typeof repo === "string" && isListed(repo))) return;
  const note = "It is not known to be in one of the listed repositories.";
  risk.expect("review", repo === undefined ? ["warning"] : [], note);
}

function locate({ site, repo, number, isPull, isDiscussion }: Target, finding: Finding): Partial<Effect> {
  if (typeof repo !== "string") return {};
  const resource = repo + (finding.within ?? (number === undefined ? "" : `#${number}`));
  const area = isPull ? "pull" : isDiscussion ? "discussions" : "issues";
  const page = finding.page ?? (number === undefined ? "" : `/${area}/${number}`);
  const segments = `${repo}${page}`.toWellFormed().split("/");
  // A browser would resolve these, and so show another page than the card names.
  if (segments.includes("..") || segments.includes(".")) return { resource };
  return { resource, link: `https://${site}/${segments.map(encodeURIComponent).join("/")}` };
}
