import { expect, test } from "vitest";
import { read } from "../test/read.ts";
import { requestHash } from "./index.ts";

const send = (body: string, url = "tools.example/mcp", type = "application/json") =>
  read("POST", url, body, { "content-type": type });
const hash = (...args: Parameters<typeof send>) => requestHash(send(...args), "s");
const call = (args: string, id = '"id":1,', meta = "") =>
  `{"jsonrpc":"2.0",${id}"method":"tools/call","params":{"name":"t","arguments":${args}${meta}}}`;

test("a retry may have another id, progress token or key order", () => {
  const first = hash(call('{"a":1.0,"b":2}'));
  expect(hash(call('{"b":2,"a":1.0}', '"id":"x",', ',"_meta":{"progressToken":7}'))).toBe(first);
  expect(hash(`[${call("{}")}]`)).toBe(hash(`[${call("{}", '"id":2,')}]`));
});

test("everything else makes another request", () => {
  const bodies = [
    call("{}"),
    `[${call("{}")}]`,
    call("{}", ""),
    call("{}", '"id":{"x":1},'),
    call("{}", '"id":1,"extra":1,'),
    call("{}", undefined, ',"_meta":{"progressToken":1,"tenant":"a"}'),
    ...[
      "1",
      "1.0",
      '"1"',
      "12345678901234567891",
      "12345678901234567892",
      '"12345678901234567891"',
      "1e999",
      "null",
    ].map((id) => call(`{"id":${id}}`)),
    call('{"id":2,"id":1}'),
    call('{"_meta":{"progressToken":1}}'),
    '{"jsonrpc":"2.0","id":1,"result":{}}',
    '{"jsonrpc":"2.0","id":2,"result":{}}',
  ];
  expect(new Set(bodies.map((body) => hash(body))).size).toBe(bodies.length);
});

test.each([
  ["another path", "tools.example/rpc", "application/json"],
  ["another media type", "tools.example/mcp", "text/plain"],
])("the id counts at %s", (_name, url, type) => {
  expect(hash(call("{}"), url, type)).not.toBe(hash(call("{}", '"id":2,'), url, type));
});

test.each([
  call('{"path":"a","PATH":"b"}'),
  call('{"task":"a","ta\u017f\u212a":"b"}'),
  '{"jsonrpc":"2.0","id":1,"result":{},"Method":"tools/call"}',
  '{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"t","Arguments":{}}}',
  '{"jsonrpc":"2.0","id":1,"method":"ping","result":{}}',
])("%s is ambiguous", (body) => {
  expect(send(body).ambiguities).not.toEqual([]);
});

test.each(['{"method":"ping"}', "[]", `[${call("{}")},1]`, '{"jsonrpc":"2.0","method":["ping"]}'])(
  "%s is not MCP",
  (body) => {
    expect(send(body).content.type).toBe("unreadable");
  },
);
