import { TomlError, parse } from "smol-toml";
import * as z from "zod";
import { withoutBrackets } from "./addresses.ts";
import type { KeyPath, Located, Source } from "./types.ts";
import { type Reading, invalid, syntaxFix, tooLarge, validate } from "./validate.ts";

export const REQUEST_BINDING = "http_request_pre_credentials";
/** The most that OpenShell allows, and what the gate advertises. */
export const MAX_PAYLOAD_BYTES = 4194304;

const PAYLOAD_RULE = `must be from 1 to ${MAX_PAYLOAD_BYTES}`;
const payload = z.int().min(0, PAYLOAD_RULE).max(MAX_PAYLOAD_BYTES, PAYLOAD_RULE).optional();

const TIMEOUT_RULE = 'must be whole ms or s from 10ms to 30s, such as "2s"';
const timeout = z
  .string(TIMEOUT_RULE)
  .regex(/^\d+m?s$/, TIMEOUT_RULE)
  .transform((text) => parseInt(text) * (text.endsWith("ms") ? 1 : 1000))
  .pipe(z.number().min(10, TIMEOUT_RULE).max(30_000, TIMEOUT_RULE));

const registration = z
  .strictObject({
    name: z
      .string()
      .regex(/^(?!openshell\/)[\w./-]{1,128}$/, "must be letters, digits and ._/- with no openshell/ prefix"),
    grpc_endpoint: z
      .string()
      .refine(
        (url) => /^https?:\/\/\S+$/.test(url) && URL.canParse(url),
        "must be an http:// or https:// URL",
      ),
    max_payload_bytes: payload,
    max_body_bytes: payload,
    timeout: timeout.prefault("500ms"),
    tls_ca_cert_path: z.string().optional(),
    audience: z.string().optional(),
    allow_insecure_transport: z.boolean().default(false),
    binding_policy: z.enum(["dynamic", "allowlist", "exact"]).default("dynamic"),
    bindings: z
      .array(z.enum([REQUEST_BINDING, "http_response_pre_return", "websocket_message_pre_credentials"]))
      .optional(),
  })
  .refine((entry) => (entry.max_payload_bytes ?? entry.max_body_bytes) !== undefined, {
    path: ["max_payload_bytes"],
    error: "is missing",
  })
  .refine((entry) => entry.max_payload_bytes === undefined || entry.max_body_bytes === undefined, {
    path: ["max_body_bytes"],
    error: "repeats max_payload_bytes under its other name",
  })
  .refine((entry) => !entry.tls_ca_cert_path || entry.grpc_endpoint.startsWith("https:"), {
    path: ["tls_ca_cert_path"],
    error: "needs an https:// endpoint",
  })
  .refine((entry) => (entry.binding_policy === "dynamic") === !entry.bindings?.length, {
    path: ["bindings"],
    error: 'must be given with a binding_policy of "allowlist" or "exact", and only then',
  });

/** The rest of the file is the gateway's own business. */
const gatewaySchema = z.object({
  openshell: z
    .object({
      version: z.unknown().optional(),
      gateway: z
        .object({ gateway_jwt: z.object({ gateway_id: z.string().optional() }).optional() })
        .optional(),
      supervisor: z
        .object({
          middleware: z.array(registration, "needs double brackets around its table name").default([]),
        })
        .prefault({}),
    })
    .prefault({}),
});

export interface Registration extends Located, z.output<typeof registration> {}

export interface Gateway extends Located {
  readonly registrations: readonly Registration[];
  /** Undefined when the file does not say. */
  readonly gatewayId: string | undefined;
}

/** The line of each table and key. The parser keeps no positions; a key in an inline table gets its parent's. */
function linesOf(text: string): Map<string, number> {
  const lines = new Map<string, number>();
  const lengths = new Map<string, number>();
  let table = "";
  for (const [index, line] of text.split("\n").entries()) {
    const [, brackets, name] = /^(\[\[?)?([\w.-]+)[\]=]/.exec(line.replace(/[\s"']/g, "")) ?? [];
    if (name === undefined) continue;
    if (brackets) table = name;
    if (brackets === "[[") {
      const position = lengths.get(name) ?? 0;
      lengths.set(name, position + 1);
      table += `.${position}`;
    }
    const path = brackets ? table : `${table}.${name}`.replace(/^\./, "");
    if (!lines.has(path)) lines.set(path, index + 1);
  }
  return lines;
}

const ENTRIES = ["openshell", "supervisor", "middleware"];

export function readGateway(source: Source): Reading<Gateway> {
  const refusal = tooLarge("gateway_invalid", source);
  if (refusal) return { findings: [refusal] };
  const { file, text } = source;
  let data: { openshell?: { supervisor?: { middleware?: { name?: unknown }[] } } };
  try {
    data = parse(text);
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    // The rest of the message quotes the file, which may hold a secret.
    const fault = `This is not valid TOML (${/: (.*)/.exec(error.message)?.[1]})`;
    const place = { file, line: error.line, rule: null };
    return { findings: [invalid("gateway_invalid", place, fault, syntaxFix(text))] };
  }

  const lines = linesOf(text);
  const lineOf = (path: KeyPath): number =>
    path.length === 0 ? 1 : (lines.get(path.join(".")) ?? lineOf(path.slice(0, -1)));
  const at: Located["at"] = (...keys) => {
    const name = data.openshell?.supervisor?.middleware?.[Number(keys[ENTRIES.length])]?.name;
    return { file, line: lineOf(keys), rule: typeof name === "string" ? name : null };
  };
  const { value, findings } = validate("gateway_invalid", gatewaySchema, data, { at });
  if (!value) return { findings };

  const { version, gateway, supervisor } = value.openshell;
  if (version !== 2) {
    const fix = 'Start the file with "[openshell]" and "version = 2".';
    findings.push(
      invalid("gateway_invalid", at("openshell", "version"), "The file does not say version 2", fix),
    );
  }
  const registrations = supervisor.middleware.map((entry, index): Registration => ({
    ...entry,
    at: (...keys) => at(...ENTRIES, index, ...keys),
  }));
  const seen = new Set<string>();
  for (const entry of registrations) {
    if (seen.has(entry.name)) {
      findings.push(
        invalid(
          "gateway_invalid",
          entry.at("name"),
          `"${entry.name}" is registered twice`,
          "Keep one entry.",
        ),
      );
    }
    seen.add(entry.name);
  }
  return { value: { at, registrations, gatewayId: gateway?.gateway_jwt?.gateway_id }, findings };
}

export function addressOf({ grpc_endpoint }: Registration): { host: string; port: number; isHttps: boolean } {
  const { hostname, port, protocol } = new URL(grpc_endpoint);
  const isHttps = protocol === "https:";
  return { host: withoutBrackets(hostname), port: Number(port || (isHttps ? 443 : 80)), isHttps };
}
