import { withoutBrackets } from "./addresses.ts";
import { type Glob, hostGlob, pathGlob, scopeGlob } from "./glob.ts";
import {
  type EndpointKeys,
  type MiddlewareKeys,
  type RuleKeys,
  policySchema,
  profileSchema,
} from "./policy-schema.ts";
import type { KeyPath, Located, Source } from "./types.ts";
import { type Reading, validate } from "./validate.ts";
import { readYaml } from "./yaml-file.ts";

export interface Rule extends Located {
  readonly name: string;
  /** It comes from a provider, whose credential goes to its hosts. */
  readonly fromProvider: boolean;
  /** As written. Undefined when the key is absent. */
  readonly binaries: readonly string[] | undefined;
  /** The programs that it may admit. Without the key we assume the worst. */
  readonly programs: readonly Glob[];
}

export interface Endpoint extends Located, EndpointKeys {
  readonly rule: Rule;
  /** `host:port`, for sentences. */
  readonly label: string;
  readonly hosts: Glob;
  readonly scope: Glob;
  /** `port` and `ports` together. */
  readonly allPorts: readonly number[];
}

export interface Middleware extends Located, MiddlewareKeys {
  readonly key: string;
  readonly include: readonly Glob[];
  readonly exclude: readonly Glob[];
}

export interface Policy extends Located {
  readonly endpoints: readonly Endpoint[];
  readonly middlewares: readonly Middleware[];
}

function within({ at }: Located, ...prefix: KeyPath): Located {
  return { at: (...keys) => at(...prefix, ...keys) };
}

/** The place of a rule or a middleware entry, with its `name` where that says more than its key. */
function entryIn(top: Located, section: string, key: string, name = key): Located {
  const { at } = within(top, section, key);
  return name === key ? { at } : { at: (...keys) => ({ ...at(...keys), ruleName: name }) };
}

function endpointsOf(name: string, keys: RuleKeys, fromProvider: boolean, place: Located): Endpoint[] {
  const binaries = keys.binaries?.map(({ path }) => path);
  const rule = { ...place, name, fromProvider, binaries, programs: (binaries ?? ["/**"]).map(pathGlob) };
  return keys.endpoints.map((endpoint, index) => {
    const allPorts = endpoint.port === undefined ? endpoint.ports : [endpoint.port, ...endpoint.ports];
    const host = endpoint.host || `any host in ${endpoint.allowed_ips.join(", ")}`;
    const label = allPorts.length > 0 ? `${host}:${allPorts.join(",")}` : host;
    const hosts = hostGlob(withoutBrackets(endpoint.host || "**"));
    const scope = scopeGlob(endpoint.path);
    return { ...endpoint, ...within(place, "endpoints", index), rule, label, hosts, scope, allPorts };
  });
}

const POLICY_START = new RegExp(`^(?:---|\\{|["']?(?:${Object.keys(policySchema.shape).join("|")})\\b)`, "m");

/** Blanks the revision lines that `openshell policy get` prints first, and keeps the line numbers. */
function withoutRevisionLines(text: string): string {
  const start = POLICY_START.exec(text);
  const before = text.slice(0, start?.index ?? 0).replace(/#.*/g, "");
  // A mistyped section is no revision line: it starts in lower case, or has lines under it.
  const isPolicy = /^[ \t]+\S/m.test(before) || (start?.[0] !== "---" && /^[a-z]/m.test(before));
  return isPolicy ? text : before.replace(/[^\n]/g, "") + text.slice(start?.index);
}

export function readPolicy({ file, text }: Source): Reading<Policy> {
  const yaml = readYaml({ file, text: withoutRevisionLines(text) });
  if (!yaml.value) return { findings: yaml.findings };
  const { data = {}, lineOf } = yaml.value;
  // `--output json` puts the policy under a key, beside its revision.
  const wrapped = (data as { policy?: unknown }).policy;
  const top: Located = {
    at: (...keys) => ({
      file,
      line: lineOf(wrapped ? ["policy", ...keys] : keys),
      rule: keys.length > 1 ? String(keys[1]) : null,
    }),
  };
  const { value, findings } = validate("policy_invalid", policySchema, wrapped ?? data, top);
  if (!value) return { findings };

  const endpoints = Object.entries(value.network_policies).flatMap(([name, keys]) =>
    endpointsOf(name, keys, name.startsWith("_provider_"), entryIn(top, "network_policies", name, keys.name)),
  );
  const middlewares = Object.entries(value.network_middlewares).map(([key, keys]) => ({
    ...keys,
    ...entryIn(top, "network_middlewares", key, keys.name),
    key,
    include: keys.endpoints.include.map(hostGlob),
    exclude: keys.endpoints.exclude.map(hostGlob),
  }));
  return { value: { ...top, endpoints, middlewares }, findings };
}

/** A provider profile is one more rule. */
export function readProfile(source: Source): Reading<Endpoint[]> {
  const yaml = readYaml(source);
  if (!yaml.value) return { findings: yaml.findings };
  const { data = {}, lineOf } = yaml.value;
  const { id } = data as { id?: unknown };
  const rule = typeof id === "string" ? id : null;
  const top: Located = { at: (...keys) => ({ file: source.file, line: lineOf(keys), rule }) };
  const { value, findings } = validate("policy_invalid", profileSchema, data, top);
  return { value: value && endpointsOf(value.id, value, true, top), findings };
}
