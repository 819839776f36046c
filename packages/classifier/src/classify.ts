import { type CanonicalRequest, canonicalize, type Content } from "@oked-openshell/request";
import { Context } from "./context.ts";
import { applyDoubts, MAX_EFFECTS, TOO_MANY_EFFECTS } from "./doubts.ts";
import { riskiest, toAction, unclassifiable } from "./effect.ts";
import type { Facts } from "./facts.ts";
import { gitEffects } from "./github/git.ts";
import { graphqlEffects } from "./github/graphql.ts";
import { restEffect } from "./github/rest.ts";
import { httpEffect } from "./http.ts";
import { mcpEffects } from "./mcp.ts";
import { toRawRequest } from "./raw-request.ts";
import { compileSettings, type Settings } from "./settings.ts";
import type { Action, ClassifyOptions, Effect, RequestInput } from "./types.ts";
import { asList, asObject } from "./values.ts";

const NO_LOOKUPS: Facts = { get: () => ({ unknown: TOO_MANY_EFFECTS }) };

export type Classifier = (request: CanonicalRequest, facts?: Facts) => Action;

/**
 * Says what a request would do, and how risky that is. It does no I/O and never throws: what it cannot
 * read needs a person. It does not check that the request is valid, or that its sender may make it.
 *
 * @example
 * const url = "https://api.github.com/repos/acme/web/pulls/42/merge";
 * classify({ method: "PUT", url }).summary; // "Merge PR #42 in acme/web"
 */
export function classify(input: RequestInput, options: ClassifyOptions = {}): Action {
  try {
    return createClassifier(options)(canonicalize(toRawRequest(input), options));
  } catch (error) {
    return unclassifiable(error instanceof Error ? error.message : "The request could not be read.");
  }
}

/**
 * Compiles options once, for a caller that has many requests and reads each with `canonicalize`.
 * It throws on a bad pattern in `botCommands`. The function that it returns never throws.
 *
 * @example createClassifier({ repositories: ["acme/*"] })(canonicalize(raw), facts).tier
 */
export function createClassifier(options: ClassifyOptions = {}): Classifier {
  const settings = compileSettings(options);
  return (request, facts = options.facts) => {
    try {
      return judge(request, settings, facts);
    } catch {
      // The error's own message might quote the request.
      return unclassifiable("The request could not be classified.");
    }
  };
}

function judge(request: CanonicalRequest, settings: Settings, facts: Facts | undefined): Action {
  // No lookup could let too many effects pass, so none is asked for, and each takes its stricter tier.
  const context = new Context(
    request,
    settings,
    countEffects(request.content) > MAX_EFFECTS ? NO_LOOKUPS : facts,
  );
  return toAction(applyDoubts(request, effectsOf(context)), context.needs);
}

/** What a body holds, before any of it is judged. Only effects that may ask for facts count. */
function countEffects(content: Content): number {
  if (content.type === "push") return content.commands.length;
  if (content.type !== "graphql") return 1;
  let effects = 0;
  for (const { type, fields } of content.operations) {
    if (type !== "mutation") continue;
    for (const { args } of fields) effects += asList(asObject(args["input"])["refUpdates"]).length || 1;
  }
  return effects;
}

/** Of the methods that the server might act on, the one that does the most counts. */
function effectsOf(context: Context): readonly Effect[] {
  const { method, methodOverrides } = context.request;
  if (methodOverrides.length === 0) return effectsAs(context, method);
  const readings = [...methodOverrides, method].map((reading) => effectsAs(context, reading));
  const leads = readings.map(riskiest);
  // An operation that we can name says more than a guess of the same tier.
  const lead = riskiest(
    leads.toSorted((a, b) => Number(a.source === "default") - Number(b.source === "default")),
  );
  return readings[leads.indexOf(lead)] ?? leads;
}

function effectsAs(context: Context, method: string): readonly Effect[] {
  const { route } = context.request;
  switch (route.protocol) {
    case "github-rest":
      return [restEffect(context, method, route)];
    case "github-graphql":
      return graphqlEffects(context, method, route.site);
    case "git":
      return gitEffects(context, method, route);
    case "mcp":
      return mcpEffects(context, method, route.official);
    default:
      return [httpEffect(context, method)];
  }
}
