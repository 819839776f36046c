import { expect, test } from "vitest";
import { effectOf } from "../test/helpers.ts";

const SERVER = "https://tools.example.com/mcp";
const GITHUB = "https://api.githubcopilot.com/mcp/";
const send = (message, url = SERVER) => ({
  method: "POST",
  url,
  body: { jsonrpc: "2.0", id: 1, ...message },
});
const call = (name, url = SERVER, args = {}) =>
  send({ method: "tools/call", params: { name, arguments: args } }, url);

test.each([
  [send({ method: "resources/read" }), "safe"],
  [send({ result: {} }), "safe"],
  [{ method: "DELETE", url: SERVER }, "safe"],
  [{ ...send({ method: "ping" }), method: "DELETE" }, "high_stakes"],
  [send({ method: "server/reboot" }), "review"],
  [send({ method: "ping", Method: "tools/call" }), "review"],
  [call("get_issue"), "review"],
  [call("get_issue", GITHUB), "safe"],
  [call("issue_read", GITHUB), "safe"],
  [call("issue_write", GITHUB), "review"],
  [call("dropdown_merged"), "review"],
  ...["db.dropTable", "DBDrop", "WIPE-ALL", "revoke2", "x".repeat(300)].map((name) => [
    call(name),
    "high_stakes",
  ]),
] as [object, string][])("%j is %s", (input, tier) => expect(effectOf(input).tier).toBe(tier));

test("a tool's arguments are its fields, and on GitHub's own server its scope", () => {
  const args = { owner: "acme", repo: "web", branch: "main", files: [{ path: "./a" }] };
  expect(effectOf(call("push_files", GITHUB, args))).toMatchObject({
    operation: "mcp.push_files",
    fields: args,
    scope: { repo: "acme/web", branch: "main", file: ["a"] },
  });
  expect(effectOf(call("push_files", SERVER, args)).scope).toEqual({});
});

test("JSON-RPC elsewhere is MCP only once it is configured", () => {
  const ping = send({ method: "ping" }, "https://tools.example.com/rpc");
  expect(effectOf(ping)).toMatchObject({ tier: "review", notes: [expect.stringContaining("mcp_endpoints")] });
  expect(effectOf(ping, { mcpEndpoints: ["tools.example.com/rpc"] }).tier).toBe("safe");
});
