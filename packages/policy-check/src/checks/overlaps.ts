import type { Context } from "../context.ts";
import { type Finding, createFinding } from "../findings.ts";
import { firstOf } from "../first-of.ts";
import { overlap, pathGlob } from "../glob.ts";
import type { Endpoint, Rule } from "../policy.ts";
import { allowedWrite, allowsOf, isEnforced, isInspected } from "../traffic.ts";
import { runsOtherPrograms } from "./binaries.ts";

const specificity = ({ path = "" }: Endpoint): number => path.replaceAll("*", "").length;

function mention({ rule, at }: Endpoint, beside: Endpoint): string {
  const { file, line } = at();
  return `rule "${rule.name}" (${file === beside.at().file ? "line " : `${file}:`}${line})`;
}

/** The key on which OpenShell needs the two to agree, and they do not. */
function disagreement(one: Endpoint, other: Endpoint): string | undefined {
  const areRivals = isInspected(one) && isInspected(other) && specificity(one) === specificity(other);
  if (areRivals && one.enforcement !== other.enforcement) return "enforcement";
  if (areRivals && one.protocol !== other.protocol) return "protocol";
  if ((one.tls === "skip") !== (other.tls === "skip")) return "tls";
  return one.allowed_ips.toSorted().join() === other.allowed_ips.toSorted().join()
    ? undefined
    : "allowed_ips";
}

function conflict(endpoint: Endpoint, earlier: Endpoint): Finding | undefined {
  const key = disagreement(endpoint, earlier);
  if (!key || !overlap(endpoint.scope, earlier.scope)) return undefined;
  return createFinding(
    key === "enforcement" ? "enforcement_conflict" : "endpoint_conflict",
    endpoint.at(key),
    `${endpoint.label} overlaps ${mention(earlier, endpoint)} and disagrees on ${key}, so OpenShell rejects the policy.`,
    key === "enforcement"
      ? 'Set "enforcement: enforce" on both.'
      : `Give both the same ${key}, or keep only one.`,
  );
}

/** A child process inherits its parent's access, so a shell's rule reaches every program. */
function shareProgram(wide: Rule, narrow: Rule): boolean {
  if (narrow.programs.length > 0 && wide.binaries?.some(runsOtherPrograms)) return true;
  return wide.programs.some((program) => narrow.programs.some((other) => overlap(program, other)));
}

function widening(wide: Endpoint, readOnly: Endpoint, { peersOf }: Context): Finding | undefined {
  // A narrower path inside one rule is an exception that its author can see.
  const isException = wide.rule === readOnly.rule && specificity(wide) > specificity(readOnly);
  if (isException || !isInspected(wide) || !shareProgram(wide.rule, readOnly.rule)) return undefined;
  const write = firstOf(new Set(allowsOf(readOnly).map(({ path }) => path)), (path) =>
    allowedWrite(wide, peersOf(wide), [readOnly.scope, pathGlob(path)]),
  );
  if (!write) return undefined;
  return createFinding(
    "read_only_widened",
    wide.at(wide.access ? "access" : "rules"),
    `Allows add up, so this lets ${write} through to ${readOnly.label}, which ${mention(readOnly, wide)} makes read-only.`,
    "Narrow this endpoint's host, rules or binaries. If the writes are meant, remove the read-only endpoint.",
  );
}

export function* checkOverlaps(context: Context): Generator<Finding | undefined> {
  const { endpoints } = context.policy;
  const readOnly = new Set(endpoints.filter((each) => isEnforced(each) && !allowedWrite(each, [])));
  const earlier = new Set<Endpoint>();
  for (const endpoint of endpoints) {
    const others = context.neighboursOf(endpoint);
    // One finding of each kind is enough for an endpoint, however many it overlaps.
    yield firstOf(others, (other) => (earlier.has(other) ? conflict(endpoint, other) : undefined));
    earlier.add(endpoint);
    if (readOnly.has(endpoint)) continue;
    yield firstOf(others, (other) => (readOnly.has(other) ? widening(endpoint, other, context) : undefined));
  }
}
