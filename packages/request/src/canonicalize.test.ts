import { brotliCompressSync, deflateSync, gzipSync } from "node:zlib";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { multipart, read } from "../test/read.ts";
import { MAX_BODY_BYTES, requestHash } from "./index.ts";

const FILE = "api.github.com/repos/a/b/contents/f";
const FORM = { "content-type": "application/x-www-form-urlencoded" };
const put = (body: Parameters<typeof read>[2], headers?: Record<string, string>, query = "") =>
  read("PUT", `${FILE}?${query}`, body, headers);

describe("a body that reads one way", () => {
  test.each([{}, FORM, { "Content-Type": "text/plain; charset=ISO-8859-1" }])(
    "is JSON under %o",
    (headers) => {
      const value = { a: 'x "a": \\', url: "https://x/?p=1&q=2", list: [{ a: 1 }, { a: 1.5 }] };
      expect(put(JSON.stringify(value), headers)).toMatchObject({
        content: { type: "json", value },
        ambiguities: [],
      });
    },
  );

  test("is a form when it is not JSON", () => {
    expect(put("a=x+y&b[]=1&b[]=2")).toMatchObject({
      content: { type: "form", value: { a: "x y", "b[]": ["1", "2"] } },
      ambiguities: [],
    });
  });

  test("is a form wherever a server would go by its label", () => {
    expect(read("POST", "pay.example/", "! &amount=9", FORM).content).toMatchObject({
      value: { amount: "9" },
    });
    expect(read("POST", "pay.example/", "! &amount=9").content.type).toBe("bytes");
  });

  test("keeps every digit of a long integer", () => {
    expect(put('{"id":12345678901234567891,"n":1.0,"far":1e999}').content).toEqual({
      type: "json",
      value: { id: "12345678901234567891", n: 1, far: "1e999" },
    });
  });

  test.each([
    ["gzip", gzipSync],
    ["deflate", deflateSync],
    ["BR", brotliCompressSync],
  ])("is decoded from %s", (name, compress) => {
    expect(put(compress('{"a":1}'), { "content-encoding": name }).content).toEqual({
      type: "json",
      value: { a: 1 },
    });
  });

  test("is left as bytes where GitHub takes a file", () => {
    const request = read(
      "POST",
      "uploads.github.com/repos/a/b/releases/1/assets?name=x",
      '{"name":1,"name":2',
    );
    expect(request).toMatchObject({ content: { type: "bytes", size: 18 }, ambiguities: [] });
  });

  test("may repeat a query's value", () => {
    expect(put('{"branch":"x"}', {}, "branch=x").ambiguities).toEqual([]);
  });

  test("any JSON reads back as it was written", async () => {
    const value = fc.dictionary(
      fc.string({ unit: fc.constantFrom(...'a:",\\{}[]1'.split("")) }),
      fc.oneof(
        fc.integer(),
        fc.string(),
        fc.array(fc.string({ unit: fc.constantFrom(...'"\\:a'.split("")), maxLength: 200, size: "max" })),
      ),
    );
    const property = fc.property(value, fc.constantFrom(0, 2), (sent, indent) => {
      const request = put(JSON.stringify(sent, null, indent), { "content-type": "application/json" });
      expect(request.content).toEqual({ type: "json", value: sent });
      expect(request.ambiguities).toEqual([]);
    });
    await fc.assert(property, { seed: 1, numRuns: 300 });
  });
});

test.each([
  ["a repeated key", put('{"branch":"main","branch":"x"}'), /twice/],
  ["an escaped repeat", put('{"branch":"main","br\\u0061nch":"x"}'), /twice/],
  ["a nested repeat", put('{"tree":[{"path":"a","path":{"b":1}}]}'), /twice/],
  ["__proto__", put('{"__proto__":{"force":true}}'), /different things/],
  ["a key that ends at NUL", put('{"force\\u0000":true}'), /different things/],
  ["a repeated form field", put("branch=main&branch=x"), /twice/],
  ["a competing query", put('{"branch":"x"}', {}, "br%61nch=main"), /query and the body/],
  ["a competing list in the query", put('{"branch":"x"}', {}, "branch[]=main"), /query and the body/],
  ["a competitor after a semicolon", put('{"branch":"x"}', {}, "a=1;branch=main"), /query and the body/],
  ["a repeated query name", put("", {}, "a=1&a=2"), /twice/],
  ["a form inside JSON", put('{"branch":"x","m":"&branch=main&"}', FORM), /as a form/],
  ["any form inside JSON elsewhere", read("POST", "pay.example/", '{"m":"&amount=9&"}', FORM), /as a form/],
  ["a byte order mark", put('\ufeff{"a":1}'), /byte order mark/],
  [
    "another charset",
    put('{"a":"+AC8-"}', { "content-type": "application/json; charset=UTF-7" }),
    /character set/,
  ],
  ["a dot segment", read("PUT", `${FILE}%2F..%2F.github%2Fx`, "{}"), /segment/],
  ["a path override", read("GET", FILE, "", { "X-Original-URL": "/admin" }), /another path/],
])("%s could be read two ways", (_name, request, reason) => {
  expect(request.ambiguities.join()).toMatch(reason);
});

test.each([
  ["a header", read("GET", FILE, "", { "X-HTTP-Method-Override": "delete" })],
  ["a header with underscores", read("GET", FILE, "", { x_http_method_override: "DELETE" })],
  ["the query", read("GET", `${FILE}?%5Fmethod=DELETE`)],
  ["a form", read("POST", FILE, "a=1&_method=delete")],
  ["JSON", read("POST", FILE, '{"_method":"DELETE"}')],
  ["a form inside JSON", read("POST", FILE, '{"a":"&_method=DELETE&"}', FORM)],
  [
    "a part",
    read("POST", FILE, multipart("b", ['name="_method"', "DELETE"]), {
      "content-type": "multipart/form-data; boundary=b",
    }),
  ],
])("finds a method override in %s", (_name, request) => {
  expect(request.methodOverrides).toEqual(["DELETE"]);
  expect(request.ambiguities).not.toEqual([]);
});

const gzip = { "content-encoding": "gzip" };

test.each([
  ["broken JSON", put('{"a":1,}'), /not valid JSON/],
  ["JSON behind a comment that looks like a form", put('/*&branch=x&*/{"a":1}', FORM), /not valid JSON/],
  ["UTF-16", put(Buffer.from('{"a":1}', "utf16le")), /not valid JSON/],
  ["invalid UTF-8", put(Buffer.from('{"a":"\xff"}', "latin1")), /UTF-8/],
  ["deep nesting", put("[".repeat(10_000) + "]".repeat(10_000)), /nesting/],
  ["a long key", put(`{"${"k".repeat(300_000)}":1}`), /characters in JSON keys/],
  ["many keys", put(`{${Array.from({ length: 5001 }, (_, n) => `"${n}":1`).join()}}`), /different JSON keys/],
  ["a million values", put(`[${"0,".repeat(1e6)}0]`), /JSON values/],
  ["a long number", put(`[${"9".repeat(1e6)}]`), /digits/],
  ["many form fields", put("a=1&".repeat(5000)), /form fields/],
  ["a body past the cap", put(`{"a":"${"x".repeat(MAX_BODY_BYTES)}"}`), /longer/],
  ["the start of a body", put({ start: Buffer.from("{}") }), /longer/],
  ["a compression bomb", put(gzipSync(Buffer.alloc(MAX_BODY_BYTES + 1)), gzip), /decompressed/],
  ["two gzip members", put(Buffer.concat([gzipSync('{"a":1'), gzipSync("}")]), gzip), /after its end/],
  ["damaged gzip", put("junk", gzip), /damaged/],
  ["an unknown coding", put("junk", { "content-encoding": "zstd" }), /compressed/],
])("%s is unreadable", (_name, request, reason) => {
  expect(request.content).toEqual({ type: "unreadable", reason: expect.stringMatching(reason) });
});

test("no input makes it throw", async () => {
  const piece = fc.constantFrom(
    ...'{}[]":,\\&=%;/ \r\n0-\0\ud800'.split(""),
    "query",
    "0000",
    "--b",
    "_method",
    '"jsonrpc":"2.0"',
  );
  const text = fc.string({ unit: piece, maxLength: 30 });
  const place = fc.constantFrom(
    "api.github.com/graphql",
    "api.github.com/",
    "x/mcp",
    "github.com/a/b/git-receive-pack",
    "x/",
  );
  const headers = fc.constantFrom<Record<string, string>>({}, FORM, gzip, {
    "content-type": "multipart/form-data; boundary=b",
  });
  const property = fc.property(
    fc.constantFrom("GET", "POST"),
    place,
    text,
    text,
    headers,
    (method, url, query, body, sent) => {
      const request = read(method, `${url}?${query}`, body, sent);
      expect(request.content).not.toMatchObject({ reason: "The body could not be read." });
      expect(requestHash(request, "s")).toMatch(/^[\da-f]{64}$/);
    },
  );
  await fc.assert(property, { seed: 2, numRuns: 1500 });
});
