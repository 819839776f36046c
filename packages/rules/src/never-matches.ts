import { METHODS } from "node:http";
import { compileGlobs, operationNames } from "@oked-openshell/classifier";
import { routeOf } from "@oked-openshell/request";
import { SCOPE_NAMES } from "./fields.ts";
import { requiredLiterals } from "./literals.ts";
import { type Condition, type Rule, wordsOf } from "./schema.ts";

/**
 * Says why a rule can never match, or returns undefined. It finds the usual slips, not every one.
 *
 * @example neverMatches({ name: "merges", operation: "github.pull.merge", tier: "review" })
 */
export function neverMatches(rule: Rule): string | undefined {
  return (
    faultOfAll(rule.host, hostFault) ??
    faultOfAll(rule.method, methodFault) ??
    faultOfAll(rule.operation, (operation) => operationFault(operation, rule)) ??
    pathFault(rule.path ?? "") ??
    (isAboutGithub(rule) ? rule.when?.map(conditionFault).find(Boolean) : undefined)
  );
}

/** A list can match as long as one member can. */
function faultOfAll(
  matcher: Rule["host"],
  faultOf: (value: string) => string | undefined,
): string | undefined {
  const faults = [matcher ?? []].flat().map(faultOf);
  return faults.includes(undefined) ? undefined : faults[0];
}

function hostFault(host: string): string | undefined {
  if (/\/|^[^:]*:\d*$/.test(host)) return `"${host}" is not a host name alone, with no scheme, port or path`;
  return /[^\w.*:[\]-]/.test(host)
    ? `"${host}" is not one host name in ASCII; write several as a list, with * as the only wildcard`
    : undefined;
}

function methodFault(method: string): string | undefined {
  return wordsOf(method).some((word) => METHODS.includes(word.toUpperCase()))
    ? undefined
    : `"${method}" is not one method of HTTP; write several as a list, or leave method out`;
}

function pathFault(path: string): string | undefined {
  const literals = requiredLiterals(path);
  if (literals.some((literal) => literal.includes("?")))
    return 'a path has no query; use a "when" field such as ?name';
  const startsWithWord = literals.length > 0 && /^\^\w{2}/.test(path);
  return startsWithWord ? "a path starts with /, and has no scheme or host" : undefined;
}

function operationFault(operation: string, { host = [], path = "" }: Rule): string | undefined {
  const name = operation.toLowerCase();
  if (name.startsWith("http.")) {
    const hosts = wordsOf(host);
    const isGithubApi =
      hosts.length > 0
        ? hosts.every((host) => routeOf({ host, path: "/" }).protocol === "github-rest")
        : requiredLiterals(path).some((literal) => literal.startsWith("/repos/"));
    return isGithubApi
      ? `every route of GitHub's API has a name of its own, so none is "${operation}"; use method instead`
      : undefined;
  }
  const prefix = name.split("*")[0] ?? "";
  const isOpenEnded = ["mcp.", "http."].some(
    (family) => prefix.startsWith(family) || (name.includes("*") && family.startsWith(prefix)),
  );
  if (isOpenEnded || operationNames().some(compileGlobs([name], { ignoreCase: true }))) return undefined;
  return name.startsWith("github.graphql.")
    ? `no known mutation is "${operation}"; a rule names the root field, such as github.graphql.mergePullRequest, never the operation's own name`
    : `no operation is named "${operation}"`;
}

/** Elsewhere `repo` and `branch` are a body's own keys, and may hold anything. */
function isAboutGithub({ host = [], operation = [] }: Rule): boolean {
  return (
    wordsOf(host).every((name) => /^(?:\*|(?:\*\.?|api\.|uploads\.)?github\.com)$/.test(name)) &&
    wordsOf(operation).every((name) => name.startsWith("github."))
  );
}

function conditionFault({ field, op, value }: Condition): string | undefined {
  const lower = field.toLowerCase();
  if (field !== lower && SCOPE_NAMES.has(lower)) return `the field is spelt ${lower}, not ${field}`;
  if (op !== "eq" && op !== "in") return undefined;
  return faultOfAll([value].flat().map(String), (text) => valueFault(field, text));
}

function valueFault(field: string, value: string): string | undefined {
  if (!SCOPE_NAMES.has(field)) return undefined;
  if (value.includes("*")) return `"${value}" is compared as it stands, with no wildcard; use op: regex`;
  if (field === "file") return undefined;
  if (field === "repo")
    return /^[\w.-]+\/[\w.-]+$/.test(value) ? undefined : `"${value}" is not one repository, as owner/name`;
  return /^refs\/heads\/|[\s\p{C}~^:?[\\“”‘]/u.test(value)
    ? `"${value}" is not one branch name, without refs/heads/; write several as a list, with op: in`
    : undefined;
}
