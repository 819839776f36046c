import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import { head, multipart, read } from "../test/read.ts";
import {
  binding,
  canonicalize,
  createBodyCollector,
  MAX_BODY_BYTES,
  requestHash,
  unusualHeaders,
} from "./index.ts";

const sha256 = (data: string | Uint8Array) => createHash("sha256").update(data).digest("hex");

test.each(["", '{ "a": 1 }', "{broken"])("the hash of the body %j is that of six values", (body) => {
  const expected = sha256(["box", "PUT", "api.github.com", "/A%2fb", "b=1&a=%41", sha256(body)].join("\n"));
  expect(requestHash(read("PUT", "API.github.com/A%2fb?b=1&a=%41", body), "box")).toBe(expected);
});

test("a body that is unseen, or has not ended, has no hash", () => {
  expect(requestHash(read("PUT", "x/", "unseen"), "s")).toBeUndefined();
  expect(requestHash(read("PUT", "x/", { start: Buffer.from("a") }), "s")).toBeUndefined();
});

test("the binding ignores volatile headers and the order of names", () => {
  const bound = (headers: Record<string, string>) => binding(read("PUT", "x/", "", headers), ["X-Build"]);
  const volatile = {
    "User-Agent": "a",
    traceparent: "b",
    "x-request-id": "c",
    "idempotency-key": "d",
    "x-stainless-retry-count": "1",
    "mcp-session-id": "e",
    date: "f",
    "x-build": "g",
  };
  expect(bound({ b: "2", ...volatile, a: "1" })).toBe(bound({ a: "1", b: "2" }));
  const others = [{}, { accept: "a" }, { "if-match": "a" }, { "x-tenant-id": "a" }, { "x-tenant-id": "b" }];
  expect(new Set(others.map((headers) => bound(headers as Record<string, string>))).size).toBe(others.length);
});

test("the binding covers the scheme and the port", () => {
  const raw = { ...head("PUT", "x/"), body: Buffer.alloc(0) };
  const bindings = [raw, { ...raw, port: 8443 }, { ...raw, scheme: "http" }].map((each) =>
    binding(canonicalize(each)),
  );
  expect(new Set(bindings).size).toBe(3);
});

test("only headers that clients do not usually send are unusual", () => {
  const request = read("PUT", "x/", "", {
    accept: "*/*",
    "time-zone": "UTC",
    "user-agent": "gh",
    Sudo: "root",
  });
  expect(unusualHeaders(request)).toEqual([{ name: "sudo", value: "root" }]);
});

function collect(bytes: Buffer, headers?: Record<string, string>) {
  const line = head("POST", "files.example/up", headers);
  const collector = createBodyCollector(line);
  for (let at = 0; at < bytes.length; at += 65_521) collector.add(bytes.subarray(at, at + 65_521));
  expect(Buffer.compare(collector.soFar().start, bytes.subarray(0, MAX_BODY_BYTES))).toBe(0);
  return canonicalize({ ...line, body: collector.end() });
}

test.each([0, 100_000, MAX_BODY_BYTES, MAX_BODY_BYTES + 1])(
  "a stream of %i bytes has the digest of the whole",
  (size) => {
    const bytes = Buffer.alloc(size, "\0abcdef");
    const request = collect(bytes);
    expect(request.bodyDigest).toBe(sha256(bytes));
    expect(request.body instanceof Uint8Array).toBe(size <= MAX_BODY_BYTES);
  },
);

test("a long multipart stream keeps its identity under a new boundary", () => {
  const upload = (boundary: string, last: string): [Buffer, Record<string, string>] => [
    Buffer.from(multipart(boundary, ['name="f"; filename="f"', "x".repeat(MAX_BODY_BYTES) + last])),
    { "content-type": `multipart/form-data; boundary=${boundary}` },
  ];
  const first = collect(...upload("one", "a"));
  const retry = read("POST", "files.example/up", ...upload("three", "a"));
  expect([retry.bodyDigest, binding(retry)]).toEqual([first.bodyDigest, binding(first)]);
  expect(collect(...upload("one", "b")).bodyDigest).not.toBe(first.bodyDigest);
});
