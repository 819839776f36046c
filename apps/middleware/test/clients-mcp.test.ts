import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type Server } from "node:http";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { GENERATIONS } from "@oked-openshell/testkit/supervisor";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { z } from "zod";
import { unasked, useStack, withYes } from "./agent/stack.ts";

describe.each(GENERATIONS)("the MCP SDK on the %s hook", (generation) => {
  const dropped: string[] = [];
  let tools: Server;

  beforeAll(async () => {
    const server = new McpServer({ name: "tools", version: "1" });
    server.registerTool("drop_table", { inputSchema: { table: z.string() } }, ({ table }) => {
      dropped.push(table);
      return { content: [{ type: "text", text: "Dropped" }] };
    });
    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: randomUUID });
    await server.connect(transport);
    tools = createServer((request, response) => void transport.handleRequest(request, response));
    await once(tools.listen(0, "127.0.0.1"), "listening");
  });
  afterAll(() => tools.close().closeAllConnections());
  const stack = useStack(() => ({
    generation,
    upstreams: { "tools.example": `http://127.0.0.1:${tools.address().port}` },
  }));

  test("protocol traffic passes, and a gated call runs once", async () => {
    const client = new Client({ name: "agent", version: "1" });
    const transport = new StreamableHTTPClientTransport(new URL("https://tools.example/mcp"), {
      fetch: stack.supervisor.fetch,
    });
    await unasked(stack, async () => {
      await client.connect(transport);
      expect((await client.listTools()).tools).toHaveLength(1);
    });

    // Each try has a new id and a new progress token.
    const call = () =>
      client.callTool({ name: "drop_table", arguments: { table: "users" } }, undefined, { onprogress() {} });
    const { card, result } = await withYes(stack, call);
    expect(card).toMatchObject({ tier: "high_stakes", metadata: { operation: "mcp.drop_table" } });
    expect(JSON.stringify(card.fields)).toContain("users");
    expect(result.content).toEqual([{ type: "text", text: "Dropped" }]);
    await expect(call()).rejects.toThrow("oked_approval_pending");
    expect(dropped).toEqual(["users"]);

    await unasked(stack, () => transport.terminateSession());
    await client.close();
  });
});
