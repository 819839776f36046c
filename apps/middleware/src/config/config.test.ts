import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { UsageError } from "../errors.ts";
import {
  apiKeyOf,
  approverOptions,
  createGroupOf,
  databaseUrlOf,
  gateSettings,
  gatewayBlock,
  loadConfig,
  loadSecrets,
  parseConfig,
} from "./index.ts";

const parse = (rest = "") => parseConfig(`approvers: { default: team }\n${rest}`, "/etc/oked/c.yaml");

function faultsOf(source: string): string[] {
  try {
    parseConfig(source, "c.yaml");
    return [];
  } catch (error) {
    return error.message.split("\n");
  }
}

function useHome(files: Record<string, string | Uint8Array>) {
  const home = mkdtempSync(join(tmpdir(), "oked-config-"));
  for (const [name, contents] of Object.entries(files)) {
    mkdirSync(dirname(join(home, name)), { recursive: true });
    writeFileSync(join(home, name), contents);
  }
  vi.stubEnv("HOME", home);
  onTestFinished(() => (vi.unstubAllEnvs(), rmSync(home, { recursive: true })));
}

describe("a config file", () => {
  test("needs only its default group", () => {
    expect(parse()).toMatchObject({
      name: "oked-approval",
      listen: { host: "127.0.0.1", port: 50052 },
      oked: { api_url: "https://api.oked.ai", api_key_env: "OKED_API_KEY" },
      approval: { state_file: join(homedir(), ".local/state/oked-openshell/retry-state.db") },
      http_hooks: "auto",
      self_hosted: undefined,
    });
    expect(gateSettings(parse())).toEqual({
      pendingWindowMs: 600_000,
      grantValidMs: 300_000,
      statusCheckTimeoutMs: 1000,
      lookupWaitMs: 800,
      maxOpenPerSandbox: 10,
      volatileHeaders: [],
      requireReceipt: true,
      acceptRuleApprovals: false,
      sendWholeRequest: false,
    });
  });

  test("may be left out, for the defaults with the built-in approver", () => {
    useHome({});
    vi.stubEnv("OKED_OPENSHELL_CONFIG", "");
    const folder = process.cwd();
    process.chdir(homedir());
    onTestFinished(() => process.chdir(folder));
    const config = loadConfig();
    expect(config).toMatchObject({ file: undefined, self_hosted: { listen: { port: 50053 } } });
    expect(gateSettings(config).sendWholeRequest).toBe(true);
  });

  test("reads the same as people really save it", () => {
    useHome({
      "messy.yaml":
        '\uFEFFapprovers:  \r\n  default: " team "\r\n  groups:\r\nhttp_hooks: Never\r\ngithub:\rrules:\r\ntls:\r\n' +
        'oked:\r\n  require_receipt: Off\r\n  api_url: HTTPS://API.oked.ai/\r\napproval:\r\n  grant_valid_minutes: "0.5"\r\n',
    });
    const clean = parse(
      "http_hooks: never\noked: { require_receipt: false }\napproval: { grant_valid_minutes: 0.5 }",
    );
    expect(loadConfig("~/messy.yaml")).toEqual({
      ...clean,
      file: "~/messy.yaml",
      lineOf: expect.any(Function),
    });
  });

  test("may name branches as GitHub's rulesets do", () => {
    const { github } = parse(
      "github: { protected_branches: [refs/heads/prod, v1.*, 本番], default_branches: { a/b: refs/heads/trunk } }",
    );
    expect(github.protected_branches).toEqual(["prod", "v1.*", "本番"]);
    expect(github.default_branches).toEqual({ "a/b": "trunk" });
  });

  test("cannot send a group's cards to the common key by a slip in its name", () => {
    expect(
      faultsOf("approvers:\n  default: core-team\n  groups:\n    Core_Team: { api_key_env: KEY }"),
    ).toEqual([
      "c.yaml:4: approvers.groups.Core_Team is spelt core-team elsewhere in approvers; use one spelling",
    ]);
  });

  test("has paths that start from its own folder", () => {
    const config = parse(
      "approval: { state_file: state/s.db }\nself_hosted:\ntls: { cert_file: ~/c.pem, key_file: ../k.pem }",
    );
    expect(config.self_hosted.data_file).toBe("/etc/oked/state/approver.db");
    expect(config.tls).toEqual({ cert_file: join(homedir(), "c.pem"), key_file: "/etc/k.pem" });
    const inMemory = parse("approval: { state_file: null }\nself_hosted: {}");
    expect(inMemory.approval.state_file).toBeNull();
    expect(inMemory.self_hosted.data_file).toBe(join(homedir(), ".local/state/oked-openshell/approver.db"));
  });

  test("has all its faults named at once, by line and key", () => {
    const source = `listen: 0.0.0.0:50052
aprovers: { default: team }
approval:
  pending_window_minutes: 28
  status_check_timeout_ms: 1.5
  statefile: x
rules:
  - { name: a, tier: safe, host: x }
  - name: b
    teir: safe
    host: x
`;
    expect(faultsOf(source)).toEqual([
      "c.yaml:1: approvers.default is required",
      expect.stringMatching(/^c.yaml:1: listen is beyond loopback/),
      "c.yaml:2: aprovers is not a known key; did you mean approvers?",
      "c.yaml:4: approval.pending_window_minutes and grant_valid_minutes must add up to at most 30",
      "c.yaml:5: approval.status_check_timeout_ms must be a whole number from 1 to 5000",
      "c.yaml:6: approval.statefile is not a known key; did you mean state_file?",
      "c.yaml:9: rules[1].tier is required",
      "c.yaml:10: rules[1].teir is not a known key; did you mean tier?",
    ]);
  });

  test.each([
    ["listen: 50052", "listen must be host:port"],
    ["listen: localhost:70000", "listen must be host:port"],
    ["oked: { api_url: http://oked.example.com }", "oked.api_url must use https"],
    ["github: { api_url: http://127.0.0.1.example.com }", "github.api_url must use https"],
    [
      "self_hosted: { telegram: { api_url: http://example.com } }",
      "self_hosted.telegram.api_url must use https",
    ],
    ["oked: { api_url: api.oked.ai }", "oked.api_url must be a URL"],
    ["github: { bot_commands: ['(?=x)'] }", "github.bot_commands[0] "],
    ["github: { default_branches: { web: main } }", "github.default_branches.web must be owner/name"],
    ["github: { repositories: [*/web] }", "a value that starts with * must be in quotes"],
    ...["prod, staging", "“prod”", "^prod$", "release/.*", "v[0-9]*", "release/", "prod\u200b"].map(
      (name) => [
        `github: { protected_branches: ['${name}'] }`,
        "github.protected_branches[0] must be one branch name",
      ],
    ),
    [
      "github: { default_branches: { a/b: 'main*' } }",
      'github.default_branches["a/b"] must be one branch name',
    ],
    ["rules: [{ name: a, tier: safe, host: x, method: }]", "rules[0].method has no value"],
    ["rules: [{ name: a, tier: safe, host: x, when: }]", "rules[0].when has no value"],
    ["github: [a]", "github must be a section of keys"],
    ["http_hooks: sometimes", "http_hooks must be one of auto, always, never"],
    ["approvers: {}", "approvers is given twice"],
    ["\tname: a", "this line is indented with a tab"],
    ["name:\u00a0a\nrules: []", "this line has a no-break space"],
    ["```", "this line is a Markdown fence"],
    ["name: 'a' b", "not valid YAML"],
    [
      "approval: { state_file: approver.db }\nself_hosted:",
      "approval.state_file must not be the approver's own file",
    ],
  ])("refuses %s", (line, message) => {
    expect(faultsOf(`approvers: { default: team }\n${line}`)).toContainEqual(
      expect.stringContaining(`c.yaml:2: ${message}`),
    );
  });

  test.each(["", "# nothing\n", "- a", "text"])("says what is wrong with the whole file %j", (source) => {
    expect(faultsOf(source)).toEqual([
      expect.stringMatching(/^c.yaml:1: (approvers.default is required|the file must be)/),
    ]);
  });

  test.each([
    "oked: { api_key_env: SECRET }",
    "oked: { api_key_env: Bearer SECRET }",
    "oked: { api_key: SECRET }",
    "oked: { SECRET }",
    "oked: { api_url: 'https://me:SECRET@example.com' }",
    'oked: { api_key_env: "a" SECRET }',
    "approval: { database_url_env: 'postgres://me:SECRET@db/x' }",
  ])("never repeats the secret in %s", (line) => {
    const secret = "ok_9fK2mQ7xL4pR8sT1vW3yZ6aB";
    const faults = faultsOf(`approvers: { default: team }\n${line.replace("SECRET", secret)}`);
    expect(faults).not.toEqual([]);
    expect(faults.join()).not.toContain(secret.slice(3));
  });

  test("a long name is not taken for a secret", () => {
    expect(faultsOf("approvers: { default: a }\napproval: { statusCheckTimeoutMs: 5 }").join()).toContain(
      "approval.statusCheckTimeoutMs is not a known key",
    );
    const variable = "KEY_PLATFORMENGINEERING2";
    expect(parse(`oked: { api_key_env: ${variable} }`).oked.api_key_env).toBe(variable);
  });

  test("may listen beyond loopback with TLS and tokens, or when told to", () => {
    const tls = "tls: { cert_file: c, key_file: k }\n";
    const auth = "gateway_auth: { public_key_file: p }\n";
    const accepts = (rest) => faultsOf(`approvers: { default: a }\nlisten: "[::]:1"\n${rest}`).length === 0;
    expect([tls, auth, tls + auth, "allow_insecure_transport: true"].map(accepts)).toEqual([
      false,
      false,
      true,
      true,
    ]);
    for (const host of ["localhost", "127.0.0.2", "[::1]"])
      expect(parse(`listen: "${host}:1"`).listen.port).toBe(1);
  });

  test("that is missing or not UTF-8 gets one sentence", () => {
    useHome({ "wide.yaml": Buffer.from("\uFEFFname: a", "utf16le") });
    expect(() => loadConfig("~/none.yaml")).toThrow(/none.yaml: there is no such file\.$/);
    expect(() => loadConfig("~/wide.yaml")).toThrow("save it as UTF-8");
  });

  test("chooses a group by id, then by name", () => {
    const groupOf = createGroupOf(
      parseConfig("approvers: { default: d, sandboxes: { 7: by-id, demo: by-name } }", "c"),
    );
    const sandboxes = [
      ["7", "demo"],
      ["8", "demo"],
      ["constructor", "toString"],
    ];
    expect(sandboxes.map(([id, name]) => groupOf({ id, name }))).toEqual(["by-id", "by-name", "d"]);
  });

  test("has a gateway block to match", () => {
    expect(gatewayBlock(parse()).split("\n")).toEqual([
      "[[openshell.supervisor.middleware]]",
      'name = "oked-approval"',
      'grpc_endpoint = "http://127.0.0.1:50052"',
      "allow_insecure_transport = true",
      "max_payload_bytes = 4194304",
      'timeout = "2s"',
    ]);
    const secure = parse(`listen: "[::1]:0"
tls: { cert_file: c, key_file: k }
gateway_auth: { public_key_file: p, audience: mine }
approval: { status_check_timeout_ms: 2500 }`);
    expect(gatewayBlock(secure, 7)).toMatch(/"https:\/\/\[::1\]:7".*audience = "mine".*"3500ms"/s);
    expect(gatewayBlock(secure, 7)).not.toContain("insecure");
  });
});

describe("secrets", () => {
  const ENV_FILE = ".config/oked-openshell/env";

  test("come from the environment, then from the file as people save it", () => {
    useHome({
      [ENV_FILE]:
        '\uFEFFA=file\r\nnotes\r\n  export B = "two" \r\n# C=no\r\nD=four # why\r\nE="half\r\nF=x=="',
      other: "A=moved",
    });
    const secrets = loadSecrets({ D: "env\n", B: " " });
    expect(["A", "B", "C", "D"].map((name) => secrets.get(name))).toEqual(["file", "two", undefined, "env"]);
    expect(() => secrets.get("E")).toThrow(/^The value of E has a space, a stray quote/);
    expect(loadSecrets({ OKED_OPENSHELL_ENV: "~/other" }).get("A")).toBe("moved");
  });

  test.each([
    ["KEY: hunter2", "write one NAME=value on a line"],
    ["set KEY=hunter2", "write one NAME=value on a line"],
    ['A="a" KEY="hunter2"', "write one NAME=value on a line"],
    ["KEY=postgres://me:123#hunter2@db/gate", "put a value that has a # in quotes"],
    ["KEY=$HUNTER2", "write the value itself, since $NAME is not expanded"],
  ])("%s is refused by its line, and not repeated", (line, advice) => {
    useHome({ [ENV_FILE]: `MY_KEY="a#b" # KEY=old\n\n${line}\n` });
    const secrets = loadSecrets({});
    expect(() => secrets.get("KEY")).toThrow(new UsageError(`${secrets.file}:3: ${advice}.`));
    expect(secrets.get("MY_KEY")).toBe("a#b");
  });

  test("a file that is named must exist", () => {
    useHome({});
    expect(() => loadSecrets({ OKED_OPENSHELL_ENV: "~/typo" })).toThrow(/typo: there is no such file/);
  });

  test("the paired key is the last resort, for its own service and no group with its own variable", () => {
    useHome({ ".oked/config.json": '{"apiKey":"paired","backendUrl":"https://api.oked.ai/"}' });
    const none = loadSecrets({});
    expect(apiKeyOf(parse(), "team", loadSecrets({ OKED_API_KEY: "set" }))).toBe("set");
    expect(apiKeyOf(parse(), "team", none)).toBe("paired");
    expect(() => apiKeyOf(parse("oked: { api_url: https://other.example }"), "team", none)).toThrow(
      "only for https://api.oked.ai",
    );
    const own = parseConfig("approvers: { default: a, groups: { a: { api_key_env: A_KEY } } }", "c");
    expect(() => apiKeyOf(own, "a", none)).toThrow(/group "a" has no API key: set A_KEY in/);
  });

  test("a short secret in place of a name is not repeated", () => {
    useHome({});
    const config = parse("oked: { api_key_env: ok_hunter2 }\napproval: { database_url_env: DB }");
    expect(() => apiKeyOf(config, "team", loadSecrets({}))).toThrow(
      "set the variable that oked.api_key_env names",
    );
    expect(() => databaseUrlOf(config, loadSecrets({ DB: "hunter2" }))).toThrow(
      /^The database has no postgres:\/\/ URL: set DB/,
    );
  });

  test("a malformed database URL is refused, and not repeated", () => {
    useHome({});
    const config = parse("approval: { database_url_env: DB }");
    const urlOf = (DB) => databaseUrlOf(config, loadSecrets({ DB }));
    for (const password of ["hunter#2", "hunter/2", "hunter?2"]) {
      expect(() => urlOf(`postgres://gate:${password}@db/gate`)).toThrow(/^(?!.*hunter).*malformed/);
    }
    for (const url of ["postgres://gate:a%232@db/gate", "postgresql://gate@/gate?host=/run/postgresql"]) {
      expect(urlOf(url)).toBe(url);
    }
  });

  test("Telegram is on when its token is set", () => {
    useHome({});
    expect(approverOptions(parse(), loadSecrets({})).telegram).toBeUndefined();
    expect(approverOptions(parse(), loadSecrets({ OKED_TELEGRAM_BOT_TOKEN: "1:a" })).telegram).toEqual({
      token: "1:a",
    });
  });
});
