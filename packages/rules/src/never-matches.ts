import { compileGlobs, operationNames } from "@oked-openshell/classifier";
import { routeOf } from "@oked-openshell/request";
import { requiredLiterals } from "./literals.ts";
import { type Rule, wordsOf } from "./schema.ts";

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
    pathFault(rule.path ?? "")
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
  return /\/|^[^:]*:\d*$/.test(host)
    ? `"${host}" is not a host name alone, with no scheme, port or path`
    : undefined;
}

function methodFault(method: string): string | undefined {
  return /[*,|\s]/.test(method)
    ? `"${method}" is not one method; write several as a list, or leave method out`
    : undefined;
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
