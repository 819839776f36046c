import { stringify } from "smol-toml";
import { expect, test } from "vitest";
import { DEFAULT_GATE } from "./gate.ts";
import { checkSetup } from "./index.ts";

const ENTRY = {
  name: "oked-approval",
  grpc_endpoint: "http://127.0.0.1:50052",
  allow_insecure_transport: true,
  max_payload_bytes: 4194304,
  timeout: "2s",
};
const HTTPS = { grpc_endpoint: "https://localhost:50052", allow_insecure_transport: undefined };
const AUTH = {
  tls: true,
  auth: { audience: "urn:openshell:extension:middleware:oked-approval", gatewayId: "openshell" },
};
const REQUESTS = "http_request_pre_credentials";

const tomlOf = (...middleware) => stringify({ openshell: { version: 2, supervisor: { middleware } } });
const check = (text, gate?, policy?) =>
  checkSetup({
    gateway: { file: "gateway.toml", text },
    gate: gate && { ...DEFAULT_GATE, ...gate },
    policy: policy && { file: "policy.yaml", text: policy },
  });

test.each([
  ["", {}, {}],
  ["", { name: "gate", timeout: "1001ms" }, undefined],
  ["", { grpc_endpoint: "http://host.openshell.internal:50052" }, {}],
  ["", { grpc_endpoint: "http://192.168.1.5:50052" }, { listen: { host: "0.0.0.0", port: 50052 } }],
  ["", { grpc_endpoint: "http://[::1]:50052" }, { listen: { host: "::1", port: 50052 } }],
  ["", { max_payload_bytes: undefined, max_body_bytes: 4194304 }, {}],
  ["", { binding_policy: "exact", bindings: [REQUESTS] }, {}],
  ["", HTTPS, AUTH],
  ["", { ...HTTPS, grpc_endpoint: "https://proxy.example.com" }, { ...AUTH, tls: false }],
  ["timeout_too_short", { timeout: undefined }, undefined],
  ["timeout_too_short", { timeout: "1s" }, {}],
  ["timeout_too_short", {}, { statusCheckTimeoutMs: 3000 }],
  ["payload_limit_mismatch", { max_payload_bytes: 262144 }, {}],
  ["name_mismatch", { name: "gate" }, {}],
  ["gate_not_registered", { name: "scanner", grpc_endpoint: "http://127.0.0.1:1" }, {}],
  ["endpoint_mismatch", { grpc_endpoint: "http://127.0.0.1:50051" }, {}],
  ["endpoint_mismatch", { grpc_endpoint: "http://192.168.1.5:50052" }, {}],
  ["transport_mismatch", { allow_insecure_transport: undefined }, undefined],
  ["transport_mismatch", HTTPS, {}],
  ["transport_mismatch", HTTPS, { ...AUTH, tls: false }],
  ["gateway_invalid", { max_body_bytes: 4194304 }, {}],
  ["transport_mismatch", {}, { tls: true }],
  ["transport_mismatch", { ...HTTPS, allow_insecure_transport: true }, AUTH],
  ["token_claims_mismatch", { ...HTTPS, audience: "other" }, AUTH],
  ["bindings_mismatch", { binding_policy: "allowlist", bindings: ["http_response_pre_return"] }, {}],
  ["gateway_invalid", { bindings: [REQUESTS] }, {}],
  ["gateway_invalid", { binding_policy: "exact" }, {}],
  ["gateway_invalid", { timeout: "1.5s" }, {}],
  ["gateway_invalid", { timeout: 2 }, {}],
  ["gateway_invalid", { max_payload_bytes: 4194305 }, {}],
  ["gateway_invalid", { max_payload_bytes: undefined }, {}],
  ["gateway_invalid", { grpc_endpoint: "127.0.0.1:50052" }, {}],
  ["gateway_invalid", { tls_ca_cert_path: "ca.pem" }, {}],
  ["gateway_invalid", { on_error: "fail_closed" }, {}],
])("entry %# gives [%s]", (codes, changes, gate) => {
  expect(
    check(tomlOf({ ...ENTRY, ...changes }), gate)
      .map(({ code }) => code)
      .join(),
  ).toBe(codes);
});

test("a finding has the line of its key, in the right entry", () => {
  const text = `\uFEFF${tomlOf({ ...ENTRY, name: "scanner" }, { ...ENTRY, timeout: "1s" })}`.replaceAll(
    "\n",
    "\r\n",
  );
  const line = text.split("\n").findIndex((each) => each.includes('"1s"')) + 1;
  expect(check(text)).toMatchObject([{ code: "timeout_too_short", line, rule: "oked-approval" }]);
});

test("a file that the gateway refuses says why, and quotes none of it", () => {
  expect(check('[openshell]\nsecret = "hunter2\n')).toMatchObject([
    { code: "gateway_invalid", line: 2, consequence: expect.not.stringContaining("hunter2") },
  ]);
  expect(check(tomlOf(ENTRY).replace("version = 2", ""))[0].consequence).toContain("version 2");
  expect(check(tomlOf(ENTRY, ENTRY))[0].consequence).toContain("registered twice");
});

test("the gateway's id is the one that the gate expects", () => {
  const text = `${tomlOf({ ...ENTRY, ...HTTPS })}\n[openshell.gateway.gateway_jwt]\ngateway_id = "prod"\n`;
  expect(check(text, AUTH)).toMatchObject([
    { code: "token_claims_mismatch", line: text.split("\n").length - 1 },
  ]);
});

test("a policy is read in the light of the gateway's entries", () => {
  const policy = `version: 1
network_policies:
  local: { endpoints: [{ host: host.openshell.internal, port: 7000 }], binaries: [/usr/bin/curl] }
network_middlewares:
  approval: { middleware: oked-prod, order: 1, endpoints: { include: ["**"] } }
  replies: { middleware: replies, order: 2, endpoints: { include: ["**"] } }
  gone: { middleware: gone, endpoints: { include: [example.com] } }
`;
  const replies = {
    ...ENTRY,
    name: "replies",
    binding_policy: "exact",
    bindings: ["http_response_pre_return"],
  };
  const gateway = tomlOf({ ...ENTRY, name: "oked-prod", grpc_endpoint: "http://127.0.0.1:7000" }, replies);
  expect(check(gateway, undefined, policy).map(({ code }) => code)).toEqual([
    "gate_port_exposed",
    "middleware_not_registered",
  ]);
});

test("what pasting leaves behind is named", () => {
  const good = tomlOf(ENTRY);
  expect(check(good.replace('"2s"', "“2s”"))[0].fix).toContain("curly");
  expect(check("```toml\n" + good)[0].fix).toBe("Remove the Markdown fence on line 1.");
  const [{ fix }] = check(good, undefined, "version:\u00a01\nnetwork_policies: {}\n");
  expect(fix).toBe("Use a plain space for the no-break space on line 1.");
});
