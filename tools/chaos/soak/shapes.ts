import { deflateSync, gzipSync } from "node:zlib";
import type { GateRequest } from "@oked-openshell/testkit/supervisor";

/** Just under 4 MiB, to leave room for what surrounds the filling. */
const SIZE = 4 * 2 ** 20 - 4096;
const REPO = "/repos/acme/web";

const fill = (unit: string, bytes = SIZE): string => unit.repeat(bytes / Buffer.byteLength(unit));
const hex = (n: number): string => n.toString(16).padStart(6, "0");
/** Units that all differ, and have one length. */
const series = (unit: (id: string) => string, bytes = SIZE): string =>
  Array.from({ length: bytes / unit(hex(0)).length }, (_, n) => unit(hex(n))).join("");

/** As many units as the limit on values lets us read, each padded so that they fill the body. */
const widest = (count: number, unit: (id: string) => string): string => {
  const padding = Math.floor(SIZE / count) - unit(hex(0)).length;
  return series((id) => unit("x".repeat(padding) + id));
};

/** As many keys as the limits let us read, and a text that fills the rest of the body. */
const crowded = (count: number, unit: (id: string) => string): string =>
  series(unit, count * unit(hex(0)).length);
const FILLER = `"${fill("word ", SIZE - 2 ** 19)}"`;

const post = (path: string, body: string | Uint8Array, headers = {}): GateRequest => ({
  method: "POST",
  path,
  body,
  headers: { "content-type": "application/json", ...headers },
});
const issue = (json: string): GateRequest => post(`${REPO}/issues`, json);
const issueText = (unit: string): GateRequest => issue(`{"title":"t","body":"${fill(unit)}"}`);
const comment = (unit: string): GateRequest => post(`${REPO}/issues/1/comments`, `{"body":"${fill(unit)}"}`);
const graphql = (query: string): GateRequest => post("/graphql", `{"query":"${query}"}`);
const elsewhere = (body: string, type = "application/json", path = "/things"): GateRequest => ({
  ...post(path, body, { "content-type": type }),
  host: "api.example.com",
});
const form = (body: string): GateRequest => elsewhere(body, "application/x-www-form-urlencoded");
const multipart = (parts: string): GateRequest =>
  elsewhere(`${parts}--b--\r\n`, "multipart/form-data; boundary=b");
const mcp = (json: string): GateRequest => elsewhere(json, "application/json", "/mcp");
const line = (text: string): string => (text.length + 4).toString(16).padStart(4, "0") + text;
const command = (id: string): string => line(`${"0".repeat(40)} ${"1".repeat(40)} refs/heads/b${id}`);
const push = (...parts: (string | Uint8Array)[]): GateRequest => ({
  ...post("/acme/web.git/git-receive-pack", Buffer.concat(parts.map((part) => Buffer.from(part))), {
    "content-type": "application/x-git-receive-pack-request",
  }),
  host: "github.com",
});

function pushOfEmptyBlobs(): GateRequest {
  const blob = Buffer.concat([Buffer.of(0x30), deflateSync("")]);
  const count = Math.floor(SIZE / blob.length);
  const header = Buffer.from("PACK\0\0\0\x02\0\0\0\0");
  header.writeUInt32BE(count, 8);
  return push(command("1"), "0000", header, Buffer.alloc(count * blob.length, blob), Buffer.alloc(20));
}

/** The yardstick: an issue with one long text. */
export const PLAIN = issueText("Some plain words. ");

/** Bodies that are hard to parse, classify, match or put on a card. */
export const SHAPES: Readonly<Record<string, () => GateRequest>> = {
  "text: escapes": () => issueText("\\u0041\\n"),
  "text: emoji": () => issueText("😀"),
  "text: invisible characters": () => issueText("\u202E\u200B"),
  "text: combining marks": () => issueText("\u0301"),
  "text: spaces": () => issueText(" "),
  "text: tokens": () => issueText(`ghp_${"a".repeat(36)} `),
  "text: near tokens and URLs": () => issueText("https://a:eyJ.sk-?sig=Bearer "),
  "text: near matches of a rule": () => issueText("drop   tabl "),
  "text: a long title": () => issue(`{"title":"${fill("<i>&_[")}"}`),
  "comment: plain": () => comment("Some plain words. "),
  "comment: empty lines": () => comment("\\n"),
  "comment: mentions": () => comment("@a > `/ "),
  "comment: near tokens": () => comment("ghp_ eyJ sk- AKIA "),
  "comment: near URL passwords": () => comment(`://${"a".repeat(250)}:${"b".repeat(250)}`),
  "comment: near passwords, packed": () => comment("://:://a:b"),
  "comment: near bot commands": () => comment("\\n  bors  "),
  "comment: emoji": () => comment("😀 ok "),
  "JSON: deep lists": () => issue(fill("[", SIZE / 2) + fill("]", SIZE / 2)),
  "JSON: deep objects": () => issue(`${fill('{"a":', (SIZE * 5) / 6)}1${fill("}", SIZE / 6)}`),
  "JSON: many keys": () => issue(`{${series((id) => `"k${id}":1,`)}"z":1}`),
  "JSON: one key many times": () => issue(`{${fill('"a":1,')}"z":1}`),
  "JSON: one long key": () => issue(`{"${fill("aB_")}":1}`),
  "JSON: many numbers": () => issue(`{"labels":[${fill("1,")}1]}`),
  "JSON: many empty objects": () => issue(`{"labels":[${fill("{},")}{}]}`),
  "JSON: 40,000 texts": () => issue(`{"labels":[${series((id) => `"${id.repeat(17)}",`)}"z"]}`),
  "JSON: 4,000 long fields": () =>
    elsewhere(`{${series((id) => `"k${id}":"${"word ".repeat(200)}",`)}"z":1}`),
  "JSON: 40,000 fields": () => elsewhere(`{${series((id) => `"k${id}":"${"word ".repeat(18)}",`)}"z":1}`),
  "JSON: 29,000 long keys": () => issue(`{${widest(29_000, (id) => `"${id}":1,`)}"z":1}`),
  "JSON: 5,000 keys": () => issue(`{${crowded(4990, (id) => `"k${id}":1,`)}"z":${FILLER}}`),
  "JSON: 5,000 keys, on another host": () =>
    elsewhere(`{${crowded(4990, (id) => `"k${id}":1,`)}"z":${FILLER}}`),
  "JSON: 29,000 decimals": () => issue(`{"labels":[${"1.0,".repeat(29_000)}${FILLER}]}`),
  "comment: 14,000 small objects": () =>
    post(
      `${REPO}/issues/1/comments`,
      `{"a":[${crowded(14_000, (id) => `{"k${id.slice(-3)}":"a"},`)}1],"body":${FILLER}}`,
    ),
  "JSON: 29,000 long texts": () => issue(`{"labels":[${widest(29_000, (id) => `"${id}",`)}"z"]}`),
  "JSON: 14,000 small objects": () =>
    issue(`{"labels":[${crowded(14_000, (id) => `{"k${id.slice(-3)}":1.0},`)}${FILLER}]}`),
  "comment: 5,000 keys": () =>
    post(`${REPO}/issues/1/comments`, `{${crowded(4990, (id) => `"k${id}":"a",`)}"body":${FILLER}}`),
  "GraphQL: 5,000 variables": () =>
    post(
      "/graphql",
      `{"query":"mutation{deleteLabel(input:{id:1}){a}}","variables":{${crowded(4990, (id) => `"k${id}":1,`)}"z":${FILLER}}}`,
    ),
  "MCP: 5,000 arguments": () =>
    mcp(
      `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"t","arguments":{${crowded(4990, (id) => `"k${id}":1,`)}"z":${FILLER}}}}`,
    ),
  "JSON: a tree of 7,000 files": () =>
    post(
      `${REPO}/git/trees`,
      `{"tree":[${widest(7000, (id) => `{"path":"src/${id}","mode":"100644","content":"x"},`)}{}]}`,
    ),
  "JSON: a tree of many files": () =>
    post(
      `${REPO}/git/trees`,
      `{"tree":[${series((id) => `{"path":"src/${id}","mode":"100644","content":"${"x".repeat(400)}"},`)}{}]}`,
    ),
  "GraphQL: many fields": () => graphql(`{${fill("a ")}}`),
  "GraphQL: deep": () => graphql(fill("{a", (SIZE * 2) / 3) + fill("}", SIZE / 3)),
  "GraphQL: many mutations": () =>
    graphql(`mutation{${series((id) => `a${id}:deleteLabel(input:{id:1}){a} `)}}`),
  "GraphQL: comments": () =>
    graphql(`
      ${fill("#\\n")}
      {
        a
      }
    `),
  "GraphQL: a block string": () => graphql(`mutation{a(b:\\"\\"\\"${fill(" a\\n")}\\"\\"\\")}`),
  "GraphQL: string escapes": () => graphql(`mutation{a(b:\\"${fill("\\\\n")}\\")}`),
  "GraphQL: one variable used 90 times": () =>
    post(
      "/graphql",
      JSON.stringify({
        query: `mutation($b:String!){${series((id) => `a${id}:addComment(input:{body:$b}){a} `, 3500)}}`,
        variables: { b: fill("Some plain words. ") },
      }),
    ),
  "MCP: a batch of calls": () =>
    mcp(
      `[${series((id) => `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"t${id}"}},`)}{}]`,
    ),
  "MCP: a long tool name": () =>
    mcp(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"${fill("aB_")}"}}`),
  "form: many fields": () => form(series((id) => `k${id}=1&`)),
  "form: escapes": () => form(`a=${fill("%41+")}`),
  "multipart: many parts": () =>
    multipart(series((id) => `--b\r\nContent-Disposition: form-data; name="${id}"\r\n\r\n1\r\n`)),
  "multipart: near boundaries": () =>
    multipart(`--b\r\nContent-Disposition: form-data; name="a"\r\n\r\n${fill("\r\n--")}\r\n`),
  "gzip: 256 MiB of zeros": () =>
    post(`${REPO}/issues`, gzipSync(Buffer.alloc(2 ** 28)), { "content-encoding": "gzip" }),
  "gzip: many empty members": () =>
    post(`${REPO}/issues`, Buffer.alloc(SIZE - (SIZE % 20), gzipSync("")), { "content-encoding": "gzip" }),
  "bytes: not UTF-8": () => post(`${REPO}/issues`, Buffer.alloc(SIZE, 0xff)),
  "push: many refs": () => push(series(command), "0000"),
  "push: many empty objects": pushOfEmptyBlobs,
};
