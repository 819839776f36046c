import * as z from "zod";

const text = z.string();
const texts = z.array(text);
/** A key that OpenShell knows and that no check reads. */
const unread = z.unknown().optional();
const PORT_RULE = "must be from 1 to 65535";
const port = z.int().min(1, PORT_RULE).max(65535, PORT_RULE);

const matcher = z.strictObject({
  method: text.optional(),
  path: text.optional(),
  query: unread,
  operation_type: text.optional(),
  operation_name: unread,
  fields: unread,
  field_rules: unread,
  tool: unread,
  params: unread,
});

const endpoint = z.strictObject({
  host: text.optional(),
  port: port.optional(),
  ports: z.array(port).default([]),
  path: text.optional(),
  protocol: z.enum(["rest", "websocket", "graphql", "mcp", "json-rpc", "tcp"]).optional(),
  enforcement: z.enum(["audit", "enforce", "enforce-credential-bound"]).default("audit"),
  access: z.enum(["read-only", "read-write", "full"]).optional(),
  rules: z.array(z.strictObject({ allow: matcher })).default([]),
  deny_rules: z.array(matcher).default([]),
  tls: text.optional(),
  allowed_ips: texts.default([]),
  allow_encoded_slash: z.boolean().default(false),
  credential_binding: z.looseObject({ provider: text }).optional(),
  request_body_credential_rewrite: unread,
  websocket_credential_rewrite: unread,
  allow_uninspected_credentials: unread,
  credential_signing: unread,
  signing_service: unread,
  signing_region: unread,
  persisted_queries: unread,
  graphql_persisted_queries: unread,
  graphql_max_body_bytes: unread,
  field_rules: unread,
  mcp: unread,
  json_rpc: unread,
});

const binary = z.preprocess(
  (value) => (typeof value === "string" ? { path: value } : value),
  z.strictObject({ path: text }),
);
const access = { endpoints: z.array(endpoint).default([]), binaries: z.array(binary).optional() };
const rule = z.strictObject({ name: text.optional(), ...access });

const middleware = z.strictObject({
  name: text.optional(),
  middleware: text,
  endpoints: z.strictObject({ include: texts, exclude: texts.default([]) }),
  order: z.int32().default(0),
  on_error: z.enum(["fail_closed", "fail_open"]).default("fail_closed"),
  config: z.record(text, z.unknown()).default({}),
});

export const policySchema = z.strictObject({
  version: z.literal(1),
  filesystem_policy: unread,
  landlock: unread,
  process: unread,
  network_policies: z.record(text, rule).default({}),
  network_middlewares: z.record(text, middleware).default({}),
});

export const profileSchema = z.looseObject({ id: text, ...access });

export type Matcher = z.output<typeof matcher>;
export type EndpointKeys = z.output<typeof endpoint>;
export type RuleKeys = z.output<typeof rule>;
export type MiddlewareKeys = z.output<typeof middleware>;
