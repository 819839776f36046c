import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { stringify } from "yaml";
import { DEFAULT_GATE } from "./gate.ts";
import { checkSetup } from "./index.ts";

const REST = { port: 443, protocol: "rest", enforcement: "enforce" };
const BOUND = { allow_encoded_slash: true, credential_binding: { provider: "github" } };
const api = (more = {}) => ({ host: "api.github.com", ...REST, access: "full", ...BOUND, ...more });
const raw = (host, more = {}) => ({ host, port: 443, credential_binding: BOUND.credential_binding, ...more });
const allow = (...pairs) => ({
  access: undefined,
  rules: pairs.map(([method, path]) => ({ allow: { method, path } })),
});
const gated = (include = ["api.github.com"], more = {}) => ({
  middleware: "oked-approval",
  order: 10,
  endpoints: { include },
  ...more,
});
const READ_ONLY = { access: "read-only" };

const check = (text, gate?) =>
  checkSetup({ policy: { file: "policy.yaml", text }, gate: gate && { ...DEFAULT_GATE, ...gate } });

/** Each item of `rules` is a rule, or the one endpoint of a rule for gh. */
function policyOf(rules, middlewares = [gated()]) {
  const whole = rules.map((rule) =>
    rule.endpoints ? rule : { endpoints: [rule], binaries: [{ path: "/usr/bin/gh" }] },
  );
  const named = (items, prefix) => Object.fromEntries(items.map((item, index) => [prefix + index, item]));
  return stringify({
    version: 1,
    network_policies: named(whole, "rule"),
    network_middlewares: named(middlewares, "entry"),
  });
}

const codesOf = (rules, middlewares?, gate?) =>
  check(policyOf(rules, middlewares), gate).map(({ code }) => code);
const forPrograms = (endpoint, ...binaries) => ({ endpoints: [endpoint], binaries });

describe("a good policy has no finding", () => {
  test.each([
    ["a gated API", [api()]],
    ["a read-only API with no gate", [api(READ_ONLY)], []],
    [
      "a clone-only host",
      [api({ host: "github.com", ...allow(["GET", "/**/info/refs"], ["POST", "/**/git-upload-pack"]) })],
      [],
    ],
    [
      "a clone rule that ends in a star",
      [api({ host: "github.com", ...allow(["POST", "/a/b.git/git-upload-pack*"]) })],
      [],
    ],
    [
      "writes that are all denied",
      [api({ deny_rules: ["POST", "PUT", "PATCH", "DELETE"].map((method) => ({ method, path: "/**" })) })],
      [],
    ],
    ["GraphQL queries only", [api({ protocol: "graphql", path: "/graphql", ...READ_ONLY })], []],
    [
      "GraphQL with mutations denied",
      [api({ protocol: "graphql", deny_rules: [{ operation_type: "mutation" }] })],
      [],
    ],
    ["a selected host with no protocol", [raw("api.github.com")]],
    [
      "hosts in capitals, and ports",
      [api({ host: "API.GitHub.com", port: undefined, ports: [443, 8443] })],
      [gated(["*.GITHUB.com"])],
    ],
    ["every host selected", [api(), { host: "**.example.com", port: 443 }], [gated(["**"])]],
    ["a wildcard under a wider one", [api({ host: "*.github.com" })], [gated(["**.github.com"])]],
    [
      "a host that one entry excludes and another includes",
      [api()],
      [
        gated(["**"], { endpoints: { include: ["**"], exclude: ["api.github.com"] } }),
        gated(undefined, { order: 11 }),
      ],
    ],
    ["an uninspected rule beside a read-only one", [api(READ_ONLY), raw("api.github.com")], []],
    ["a wider rule for another program", [api(READ_ONLY), forPrograms(api(), "/usr/bin/curl")]],
    ["a wider rule on another port", [api(READ_ONLY), api({ port: 8443 })]],
    ["a wider rule on another path", [api({ ...READ_ONLY, path: "/repos/**" }), api({ path: "/gists/**" })]],
    [
      "an exception inside one rule",
      [
        {
          endpoints: [api(READ_ONLY), api({ path: "/graphql", protocol: "graphql" })],
          binaries: ["/usr/bin/gh"],
        },
      ],
    ],
    [
      "an earlier middleware",
      [api()],
      [gated(), gated(undefined, { middleware: "scanner", order: 5, on_error: "fail_open" })],
    ],
    [
      "a later middleware on other hosts",
      [api()],
      [gated(), gated(["*.example.com"], { middleware: "scanner", order: 20 })],
    ],
    ["a gate under another name", [api()], [gated(undefined, { middleware: "oked-prod" })]],
    ["another port of the host", [{ host: "host.openshell.internal", ...REST, port: 11434, ...READ_ONLY }]],
    ["our port on a stranger's host", [{ host: "example.com", ...REST, port: 50052, ...READ_ONLY }]],
    [
      "programs that only look like shells",
      [forPrograms(api(), "/usr/bin/ssh", "/usr/lib/git-core/*", "/usr/bin/gh*")],
    ],
    [
      "npm with audit",
      [api({ host: "registry.npmjs.org", ...allow(["GET", "/**"], ["POST", "/-/npm/v1/security/**"]) })],
    ],
    [
      "MCP at its usual path",
      [{ host: "t.example.com", ...REST, protocol: "mcp", path: "/mcp" }],
      [gated(["t.example.com"])],
    ],
    [
      "MCP that the config knows",
      [{ host: "t.example.com", ...REST, protocol: "mcp", path: "/v1/**" }],
      [gated(["**"])],
      { mcpEndpoints: ["t.example.com/v1/rpc"] },
    ],
    [
      "old hooks throughout",
      [api()],
      [gated(), gated(undefined, { middleware: "openshell/regex", order: 1 })],
      { httpHooks: "never" },
    ],
  ])("%s", (_, rules, middlewares?, gate?) => {
    expect(codesOf(rules, middlewares, gate)).toEqual([]);
  });
});

describe("a fault gives its findings and no others", () => {
  test.each([
    ["rules_without_protocol", [api({ protocol: undefined })]],
    ["rules_without_protocol", [raw("api.github.com", { deny_rules: [{ method: "PUT" }] })]],
    ["rules_without_protocol github_not_gated", [api({ protocol: undefined, ...READ_ONLY })], []],
    ["rules_on_tcp", [api({ host: "db.example.com", protocol: "tcp" })], [gated(["**"])]],
    ["audit_mode", [api({ enforcement: undefined })]],
    ["audit_mode github_not_gated", [api({ enforcement: "audit", ...READ_ONLY })], []],
    ["read_only_widened", [api(READ_ONLY), api({ host: "*.github.com" })], [gated(["**"])]],
    [
      "read_only_widened",
      [api(allow(["GET", "/repos/**"])), api(allow(["put", "/repos/*/*/pulls/*/merge"]))],
    ],
    ["read_only_widened interpreter_binary", [api(READ_ONLY), forPrograms(api(), "/bin/bash")]],
    ["audit_mode enforcement_conflict", [api(), api({ enforcement: "audit" })]],
    ["endpoint_conflict", [api(), api({ protocol: "graphql" })]],
    ["endpoint_conflict", [api(), api({ allowed_ips: ["10.0.0.0/8"] })]],
    ["github_not_gated", [api()], []],
    ["github_not_gated", [api({ host: "gist.github.com" })]],
    ["github_not_gated", [api({ host: "github.com", ...allow(["POST", "/a/b.git/git-*"]) })]],
    ["gate_port_exposed", [{ host: "0.0.0.0", port: 50052 }], [gated(["**"])]],
    ["interpreter_binary script_binary", [forPrograms(api(), "/sandbox/.venv/**", "/usr/bin/gcloud")]],
    ["github_not_gated", [api({ host: "github.com" })], [gated(["**.github.com"])]],
    ["github_not_gated", [api({ host: "*.github.com" })]],
    ["github_not_gated", [api()], [gated([], { endpoints: { include: ["**"], exclude: ["api.*.com"] } })]],
    ["github_not_gated", [api({ host: "api.acme.ghe.com" })], [gated(["*.ghe.com"])]],
    ["github_not_gated", [api({ host: "git.acme.dev" })], undefined, { enterpriseHosts: ["git.acme.dev"] }],
    ["github_not_gated", [api({ deny_rules: [{ method: "*", path: "/repos/**" }] })], []],
    ["github_not_gated", [api({ deny_rules: [{ method: "*", query: { force: "1" } }] })], []],
    ["github_not_gated", [api({ protocol: "graphql", access: "read-write" })], []],
    ["github_not_gated", [{ host: "api.githubcopilot.com", ...REST, protocol: "mcp" }]],
    ["github_not_gated", [{ allowed_ips: ["0.0.0.0/0"], port: 443 }]],
    ["github_not_gated", [{ host: "140.82.112.6", port: 443 }]],
    ["github_not_gated", [api()], [gated(undefined, { middleware: "scanner" })]],
    ["github_tls_skip", [raw("github.com", { tls: "skip" })]],
    ["github_tls_skip policy_invalid", [raw("api.github.com", { tls: "skip" })]],
    ["github_raw_tcp", [{ host: "github.com", port: 22 }], [gated(["**"])]],
    ["github_raw_tcp", [{ host: "ssh.github.com", port: 443 }]],
    ["github_raw_tcp", [raw("github.com", { protocol: "tcp" })]],
    ["fail_open", [api()], [gated(undefined, { on_error: "fail_open" })]],
    ["later_middleware", [api()], [gated(), gated(["*.github.com"], { middleware: "rewriter", order: 20 })]],
    ["gate_selected_twice", [api()], [gated(), gated(["**"], { order: 20 })]],
    ["hook_versions_may_mix", [api()], [gated(), gated(["**"], { middleware: "openshell/regex", order: 1 })]],
    [
      "hook_versions_mixed",
      [api()],
      [gated(), gated(["**"], { middleware: "openshell/regex", order: 1 })],
      { httpHooks: "always" },
    ],
    ["name_mismatch", [api()], undefined, { name: "gate" }],
    ["gate_port_exposed", [{ host: "host.openshell.internal", ports: [8080, 50053] }], [gated(["**"])]],
    ["gate_port_exposed", [{ allowed_ips: ["172.16.0.0/12"], port: 50052 }], [gated(["**"])]],
    [
      "gate_port_exposed",
      [{ host: "192.168.1.5", port: 7000 }],
      [gated(["**"])],
      { listen: { host: "0.0.0.0", port: 7000 } },
    ],
    ["host_not_gated", [{ host: "api.example.com", ...REST, access: "read-write" }]],
    ["host_not_gated", [{ allowed_ips: ["10.0.0.0/8"], port: 443 }]],
    ["host_not_gated", [{ host: "**.example.com", port: 443 }], [gated(["*.example.com"])]],
    [
      "websocket_not_gated",
      [{ host: "ws.example.com", ...REST, protocol: "websocket", access: "read-write" }],
    ],
    ["encoded_slash_missing", [api({ allow_encoded_slash: undefined })]],
    [
      "interpreter_binary ".repeat(4).trim(),
      [forPrograms(api(), "/usr/bin/python3.12", "/usr/bin/node*", "/usr/bin/*", "/**")],
    ],
    ["script_binary script_binary", [forPrograms(api(), "/usr/bin/pip3", { path: "/app/deploy.sh" })]],
    ["no_binaries", [forPrograms(api())], []],
    ["credential_binding_missing", [api({ credential_binding: undefined })]],
    [
      "mcp_endpoint_unknown",
      [{ host: "t.example.com", ...REST, protocol: "mcp", path: "/v1/rpc" }],
      [gated(["**"])],
    ],
    ["npm_audit_denied", [api({ host: "registry.npmjs.org", ...READ_ONLY })]],
    ["policy_invalid", [api({ rules: [{ allow: { method: "GET" } }] })]],
    ["policy_invalid", [api({ access: undefined })]],
    ["policy_invalid", [api({ port: undefined })]],
    ["policy_invalid", [api({ tls: "terminate" })]],
    ["policy_invalid", [{ host: "*.org", ...REST, ...READ_ONLY }]],
    ["policy_invalid", [{ host: "https://example.com", ...REST, ...READ_ONLY }]],
    ["policy_invalid", [api()], [gated(), gated(["example.com"], { middleware: "scanner" })]],
    ["policy_invalid", [], [gated(["{api,uploads}.github.com"])]],
    ["policy_invalid", [api()], [gated(undefined, { config: { tier: "safe" } })]],
  ])("%#: %s", (codes, rules, middlewares?, gate?) => {
    expect(codesOf(rules, middlewares, gate).sort()).toEqual(codes.split(" ").sort());
  });
});

const AUDITED = `version: 1
network_policies:
  docs:
    endpoints:
      - &base
        host: docs.example.com
        port: 443
        protocol: rest
        access: read-only
        enforcement: enforce
      - <<: *base
        host: wiki.example.com
        enforcement: audit
    binaries: [/usr/bin/curl]
`;
const placesOf = (text) => check(text).map(({ code, line }) => `${code}:${line}`);

describe("reading the file", () => {
  test("a rule whose name is not its key is known by both", () => {
    const named = AUDITED.replace("  docs:\n", "  docs:\n    name: team-wiki\n");
    expect(check(named)[0]).toMatchObject({ rule: "docs", ruleName: "team-wiki" });
  });

  test("Copilot's host is not waved through as a model's API", () => {
    const [{ fix }] = check(policyOf([api({ host: "api.githubcopilot.com" })]));
    expect(fix).toContain("/mcp/");
  });

  test("a finding has its place, consequence and fix", () => {
    expect(check(AUDITED).find(({ code }) => code === "audit_mode")).toEqual({
      code: "audit_mode",
      severity: "error",
      file: "policy.yaml",
      line: 13,
      rule: "docs",
      consequence: expect.stringContaining("wiki.example.com:443 is in audit mode"),
      fix: 'Set "enforcement: enforce".',
    });
  });

  test.each([
    ["a BOM and CRLF", `\uFEFF${AUDITED.replaceAll("\n", "\r\n")}`, ["audit_mode:13", "host_not_gated:12"]],
    [
      "revision lines",
      `Version:  3\nHash:     ab12\n---\n${AUDITED}`,
      ["audit_mode:16", "host_not_gated:15"],
    ],
    [
      "revision lines with no marker",
      `Version: 3\nStatus: Loaded\n\n${AUDITED}`,
      ["audit_mode:16", "host_not_gated:15"],
    ],
    [
      "a policy under a key",
      `version: 7\npolicy:\n${AUDITED.replace(/^/gm, "  ")}`,
      ["audit_mode:15", "host_not_gated:14"],
    ],
    [
      "a merged key",
      AUDITED.replace("        protocol: rest\n", "\n"),
      ["rules_without_protocol:9", "rules_without_protocol:9", "host_not_gated:6", "host_not_gated:12"],
    ],
    ["an unknown key", AUDITED.replace("enforcement: audit", "enforcment: audit"), ["policy_invalid:13"]],
    [
      "an unknown key beside a fault",
      `${AUDITED}extra: 1\n`,
      ["audit_mode:13", "policy_invalid:15", "host_not_gated:12"],
    ],
    ["lone CRs", AUDITED.replaceAll("\n", "\r"), ["audit_mode:13", "host_not_gated:12"]],
    ["a mistyped first section", "netwrok_policies:\n  a: {}\nversion: 1\n", ["policy_invalid:1"]],
    ["a repeated key", `${AUDITED}version: 1\n`, ["policy_invalid:15"]],
    ["a value in capitals", AUDITED.replace("audit", "Enforce"), ["policy_invalid:13"]],
    ["an unquoted wildcard", AUDITED.replace("wiki.example", "*.example"), ["policy_invalid:12"]],
    ["empty sections", "version: 1\nnetwork_policies:\nnetwork_middlewares:\n", []],
    ["an empty file", "", ["policy_invalid:1"]],
    ["an anchor inside itself", "version: 1\nprocess: &a [*a]\n", ["policy_invalid:1"]],
    ["a huge file", "#".repeat(300_000), ["policy_invalid:1"]],
  ])("%s", (_, text, places) => {
    expect(placesOf(text)).toEqual(places);
  });

  test("a provider's rule binds the credential, and is checked like any other", () => {
    const text = policyOf([
      api({ credential_binding: undefined }),
      api({ host: "github.com", credential_binding: undefined }),
      api({ credential_binding: undefined }),
    ]);
    const findings = check(text.replace(/rule([12])/g, "_provider_github$1"));
    expect(findings).toMatchObject([{ code: "github_not_gated", rule: "_provider_github1" }]);
  });

  test("a profile's endpoints join the policy", () => {
    const profile = stringify({
      id: "github",
      endpoints: [api(), api({ host: "github.com" })],
      binaries: ["/usr/bin/gh"],
    });
    const policy = { file: "policy.yaml", text: policyOf([api({ credential_binding: undefined })]) };
    expect(checkSetup({ policy, profiles: [{ file: "profile.yaml", text: profile }] })).toMatchObject([
      { code: "github_not_gated", file: "profile.yaml", rule: "github" },
    ]);
  });

  test("patterns that are too intricate are an error, not a pass", () => {
    const stars = "abcdefghijklmnop".split("").map((letter) => `*${letter}*.example.com`);
    expect(codesOf([{ host: "**.example.com", port: 443 }], [gated([...stars, "**.example.com"])])).toEqual([
      "policy_invalid",
    ]);
  });

  test("no edit of a policy makes the check throw", async () => {
    const text = AUDITED + policyOf([api()]).replace(/^.*(?=network_middlewares)/s, "");
    const scrap = fc.constantFrom(
      "",
      "*",
      "**",
      "\n",
      "[",
      "{}",
      "null",
      "- ",
      ": ",
      "&a ",
      "*base",
      "<<: ",
      "0",
      '"',
      "__proto__",
    );
    const edit = fc.tuple(fc.nat(text.length), fc.nat(12), scrap);
    await fc.assert(
      fc.property(fc.array(edit, { maxLength: 3 }), (edits) => {
        const edited = edits.reduce(
          (now, [at, cut, put]) => now.slice(0, at) + put + now.slice(at + cut),
          text,
        );
        for (const { line } of check(edited)) expect(line).toBeGreaterThan(0);
      }),
      { seed: 1, numRuns: 500 },
    );
  });
});
