// The policy's middleware entries: ours, and their order.
import type { Context } from "../context.ts";
import { type Finding, createFinding } from "../findings.ts";
import { firstOf } from "../first-of.ts";
import { REQUEST_BINDING } from "../gateway.ts";
import { type Glob, witness } from "../glob.ts";
import type { Middleware } from "../policy.ts";
import { invalid } from "../validate.ts";

// OpenShell's own limits.
const MAX_ENTRIES = 10;
const MAX_PATTERNS = 32;
/** The one built-in middleware that is known to use the old RPC. */
const OLD_HOOK_MIDDLEWARE = "openshell/regex";

type Selector = Pick<Middleware, "include" | "exclude">;

function sharedHost(one: Selector, other: Selector): string | undefined {
  const pairs = one.include.flatMap((mine) => other.include.map((theirs): Glob[] => [mine, theirs]));
  return firstOf(pairs, (pair) => witness(pair, [...one.exclude, ...other.exclude]));
}

function* faultsOf(entry: Middleware, { policy }: Context): Generator<[string, string, string]> {
  const { include, exclude } = entry.endpoints;
  if (include.length === 0) yield ["endpoints", "The entry includes no host", "List hosts under include."];
  if (include.length + exclude.length > MAX_PATTERNS) {
    yield ["endpoints", `The entry has over ${MAX_PATTERNS} patterns`, "Join some with a wildcard."];
    return;
  }
  for (const pattern of [...include, ...exclude].filter((each) =>
    /[{}\s/]|(?:^|\.)(?:\.|$)|^[^:]*:\d+$/.test(each),
  )) {
    yield [
      "endpoints",
      `"${pattern}" is not a host pattern`,
      "Give host names alone, with no braces, port or empty label.",
    ];
  }
  const twin = policy.middlewares.find(({ order }) => order === entry.order);
  if (twin && twin !== entry) {
    yield [
      "order",
      `"${twin.key}" has order ${entry.order} too`,
      "Give each its own order, and the gate the highest.",
    ];
  }
  const unread = policy.endpoints.find(
    ({ tls, hosts }) => tls === "skip" && sharedHost(entry, { include: [hosts], exclude: [] }),
  );
  if (unread && entry.on_error === "fail_closed") {
    yield [
      "endpoints",
      `The entry selects ${unread.label}, which has "tls: skip"`,
      'Remove "tls: skip" there.',
    ];
  }
}

function* checkOurs({ on_error, config, middleware, at }: Middleware, { gate }: Context): Generator<Finding> {
  if (middleware !== gate.name) {
    const consequence = `The gate is named "${gate.name}", so "${middleware}" does not lead to it.`;
    yield createFinding("name_mismatch", at("middleware"), consequence, `Set "middleware: ${gate.name}".`);
  }
  if (on_error === "fail_open") {
    const consequence =
      "When the gate is down or slow, or a body is too large, the request passes with nobody asked.";
    yield createFinding("fail_open", at("on_error"), consequence, 'Set "on_error: fail_closed".');
  }
  if (Object.keys(config).length > 0) {
    const fix = "Remove it. The gate's settings belong in its own config file.";
    yield invalid("policy_invalid", at("config"), "The gate takes no config from a policy", fix);
  }
}

function* checkBeside(ours: Middleware, other: Middleware, context: Context): Generator<Finding> {
  const host = sharedHost(ours, other);
  const bindings = context.registrations?.find(({ name }) => name === other.middleware)?.bindings;
  if (host === undefined || (bindings?.length && !bindings.includes(REQUEST_BINDING))) return;

  if (other.order > ours.order && context.ours.includes(other)) {
    const consequence = `"${ours.key}" also sends ${host} to the gate, so the first call spends a yes and the second asks again.`;
    yield createFinding(
      "gate_selected_twice",
      other.at("endpoints"),
      consequence,
      "Select each host in one entry.",
    );
  } else if (other.order > ours.order) {
    const consequence = `It runs after the gate on ${host}, so it can change a request that a person has approved.`;
    const fix = `Give "${ours.key}" an order above ${other.order}, so that the gate runs last.`;
    yield createFinding("later_middleware", other.at("order"), consequence, fix);
  }

  const { httpHooks } = context.gate;
  if (other.middleware !== OLD_HOOK_MIDDLEWARE || httpHooks === "never") return;
  const when =
    httpHooks === "auto" ? "From OpenShell 0.1.9 the gate uses HTTP hooks" : "The gate uses HTTP hooks";
  yield createFinding(
    httpHooks === "auto" ? "hook_versions_may_mix" : "hook_versions_mixed",
    other.at("middleware"),
    `${when}, and OpenShell will not run those on ${host} beside ${OLD_HOOK_MIDDLEWARE}, which uses the old ones.`,
    'Keep their hosts apart, or set "http_hooks: never" in the config of the gate.',
  );
}

export function* checkChain(context: Context): Generator<Finding> {
  const { policy, ours, registrations } = context;
  if (policy.middlewares.length > MAX_ENTRIES) {
    const fault = `The policy has over ${MAX_ENTRIES} middleware entries`;
    yield invalid("policy_invalid", policy.at("network_middlewares"), fault, "Remove some.");
    return;
  }
  for (const entry of policy.middlewares) {
    for (const [key, fault, fix] of faultsOf(entry, context))
      yield invalid("policy_invalid", entry.at(key), fault, fix);
    for (const mine of ours) if (mine !== entry) yield* checkBeside(mine, entry, context);

    const isKnown =
      entry.middleware.startsWith("openshell/") ||
      (registrations?.some(({ name }) => name === entry.middleware) ?? true);
    if (ours.includes(entry)) yield* checkOurs(entry, context);
    else if (!isKnown) {
      const consequence = `The gateway registers no "${entry.middleware}", so OpenShell rejects the policy.`;
      const fix = "Use a name from gateway.toml, or register this one there.";
      yield createFinding("middleware_not_registered", entry.at("middleware"), consequence, fix);
    }
  }
}
