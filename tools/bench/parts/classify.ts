import assert from "node:assert/strict";
import { classify as classifyRequest } from "@oked-openshell/classifier";
import type { Part } from "../bench.ts";
import { median, printTable } from "../report.ts";
import * as requests from "../requests.ts";
import { KIB, MIB, type Request } from "../requests.ts";

const SAMPLE_MS = 100;
const LARGE = 4 * MIB - KIB;
const OPTIONS = { defaultBranch: "main" };

/** No two documents are alike, so none is found among those already parsed. */
function unseenQueries(): Request[] {
  return Array.from({ length: 1000 }, (_, index) => {
    const body = Buffer.from(requests.query.body.toString().replace("ByNumber", `ByNumber${index}`));
    return { ...requests.query, body };
  });
}

function microsecondsEach(inputs: readonly Request[], forMs: number): number {
  const started = performance.now();
  let calls = 0;
  do {
    for (const input of inputs) classifyRequest(input, OPTIONS);
    calls += inputs.length;
  } while (performance.now() - started < forMs);
  return (1000 * (performance.now() - started)) / calls;
}

export const classify: Part = ({ rounds, isSmoke }) => {
  const cases: [name: string, operation: string, ...inputs: Request[]][] = [
    ["REST read", "github.read", requests.read],
    ["REST merge", "github.pulls.merge", requests.gated(0)],
    ["REST comment", "github.issues.comment", requests.comment(KIB)],
    ["REST comment", "github.issues.comment", requests.comment(64 * KIB)],
    ["REST tree of 1,000 files", "github.git.createTree", requests.tree(1000)],
    ["REST blob", "github.git.createBlob", requests.blob(LARGE)],
    ["GraphQL query", "github.read", requests.query],
    ["GraphQL query, not seen before", "github.read", ...unseenQueries()],
    ["GraphQL comment", "github.issues.comment", requests.mutation(KIB)],
    ["GraphQL comment", "github.issues.comment", requests.mutation(LARGE)],
    ["Push", "github.git.updateRef", requests.push("fix-login", KIB)],
    ["Push", "github.git.updateRef", requests.push("fix-login", LARGE)],
    ["MCP call", "mcp.write_note", requests.toolCall(KIB)],
    ["MCP call", "mcp.write_note", requests.toolCall(LARGE)],
  ];
  const rows = cases.map(([name, operation, ...inputs]) => {
    for (const input of inputs) assert.equal(classifyRequest(input, OPTIONS).operation, operation);
    const samples = Array.from({ length: rounds + 1 }, () =>
      microsecondsEach(inputs, isSmoke ? 0 : SAMPLE_MS),
    );
    return { Request: name, "Body, KiB": (inputs[0]?.body.length ?? 0) / KIB, µs: median(samples.slice(1)) };
  });
  printTable("classify()", rows);
};
