import { type Effect, isAbove } from "@oked-openshell/classifier";
import { maskCredentials, unusualHeaders } from "@oked-openshell/request";
import { annotationOf } from "./annotation.ts";
import { leavesOf, nameOf, textOf } from "./leaves.ts";
import { LIMITS } from "./limits.ts";
import { sublineOf } from "./subline.ts";
import { line, plural, quotation } from "./text.ts";
import type { Card, CardInput } from "./types.ts";
import { authorityOf, wholeRequest } from "./whole-request.ts";

/**
 * Words a classified request for the person who decides it. Every string is plain text, masked and
 * bounded. It is not escaped for HTML or Markdown: that is the job of whatever shows it.
 *
 * @example createCard({ request, action, sandbox: "demo" }).fields.Title // "Merge PR #42"
 */
export function createCard(input: CardInput): Card {
  const { request, action, deadline } = input;
  const effects = riskiestFirst(input);
  const [lead] = effects;
  const others = effects.length > 1 ? `, and ${plural(effects.length - 1, "more action")}` : "";
  const title = line(withoutRepository(lead), LIMITS.title - others.length) + others;
  const target = lead.resource ?? `${request.method} ${authorityOf(request)}${request.path}`;
  const sandbox = line(input.sandbox, LIMITS.name);

  const headers = unusualHeaders(request, input.volatileHeaders);
  const annotation = annotationOf(input, effects);
  const subline = sublineOf({ effects, title, params: request.params, headers });
  const body = bodyOf(lead);
  const rule = action.rule ? ` Asked by rule ${line(action.rule, LIMITS.name)}.` : "";
  return {
    operation: line(action.operation, LIMITS.operation),
    resource: action.resource === null ? null : line(action.resource, LIMITS.resource),
    description: line(lead.summary, LIMITS.description - others.length) + others,
    fields: {
      Title: title,
      Target: line(target === title ? authorityOf(request) : target, LIMITS.target),
      ...(annotation && { Annotation: annotation }),
      ...(subline && { Subline: subline }),
      ...(body && { Body: body }),
      Footnote: `From sandbox ${sandbox}. A yes allows this one request, once.${rule}`,
      Kind: action.kind,
      Sandbox: sandbox,
      ...(deadline !== undefined && { Deadline: new Date(deadline).toISOString() }),
      ...(isFitLink(lead.link) && { Link: lead.link }),
    },
    values: valuesOf(lead),
    request: wholeRequest(request, effects),
  };
}

/** Among equals the effect that the action is named after leads, and the rest keep their order. */
function riskiestFirst({ action }: CardInput): [Effect, ...Effect[]] {
  const isNamed = ({ summary, operation }: Effect): number =>
    Number(summary === action.summary && operation === action.operation);
  const [lead, ...rest] = action.effects.toSorted(
    (a, b) => Number(isAbove(b.tier, a.tier)) - Number(isAbove(a.tier, b.tier)) || isNamed(b) - isNamed(a),
  );
  if (!lead) throw new TypeError("An action has at least one effect.");
  return [lead, ...rest];
}

/** The target, on the next line, names the repository. */
function withoutRepository({ summary, scope, resource }: Effect): string {
  const suffix = ` in ${scope.repo}`;
  const isInTarget = scope.repo && resource?.startsWith(scope.repo) && summary.endsWith(suffix);
  return isInTarget ? summary.slice(0, -suffix.length) : summary;
}

function valuesOf({ fields }: Effect): Card["values"] {
  const leaves = leavesOf(fields).slice(0, LIMITS.fieldLines);
  return Object.fromEntries(leaves.map((leaf) => [nameOf(leaf), line(textOf(leaf), LIMITS.value)]));
}

function bodyOf({ preview }: Effect): string {
  if (!preview?.text.trim()) return "";
  const label = `${line(preview.label, LIMITS.name)}:\n`;
  return label + quotation(preview.text, LIMITS.body - label.length, LIMITS.bodyLineCost);
}

/** A link cannot be cut or masked and still work, so one that would need it is left out. */
function isFitLink(link: string | undefined): link is string {
  if (link === undefined || link.length > LIMITS.link) return false;
  return /^https:\/\/[!-~]+$/.test(link) && maskCredentials(link) === link;
}
