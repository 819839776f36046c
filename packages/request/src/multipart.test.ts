import * as fc from "fast-check";
import { expect, test } from "vitest";
import { multipart, read } from "../test/read.ts";
import { binding, requestHash } from "./index.ts";
import { createMultipartSplitter } from "./multipart.ts";

const send = (boundary: string, body: string) =>
  read("POST", "files.example/up", body, { "content-type": `multipart/form-data; boundary=${boundary}` });
const identity = (...args: Parameters<typeof send>) =>
  `${requestHash(send(...args), "s")} ${binding(send(...args))}`;
const upload = (boundary: string, data = "hello", name = "a.txt") =>
  multipart(boundary, ['name="note"', "hi"], [`name="file"; filename="${name}"`, data]);

test("reads the parts", () => {
  expect(send('"x=y"', upload("x=y")).content).toEqual({
    type: "multipart",
    parts: [
      { name: "note", filename: undefined, data: Buffer.from("hi") },
      { name: "file", filename: "a.txt", data: Buffer.from("hello") },
    ],
  });
});

test("only the boundary may change on a retry", () => {
  const first = identity("one", upload("one"));
  expect(identity("----longer", upload("----longer"))).toBe(first);
  expect(identity("one", upload("one", "hello!"))).not.toBe(first);
  expect(identity("one", upload("one", "hello", "b.txt"))).not.toBe(first);
  expect(identity("one", upload("one").replace('txt"', 'txt"\r\nContent-Type: text/html'))).not.toBe(first);
});

test.each<[string, (boundary: string) => string]>([
  ["a preamble", (b) => `/*\r\n${upload(b)}*/{}`],
  ["an epilogue", (b) => `${upload(b)}&private=false`],
  ["a delimiter after a bare LF", (b) => upload(b, `x\n--${b}\r\n\r\ny`)],
  ["no closing delimiter", (b) => upload(b).slice(0, -4)],
  [
    "too many parts",
    (b) => multipart(b, ...Array.from({ length: 1001 }, (): [string, string] => ['name="a[]"', ""])),
  ],
])("with %s it is unreadable, and every byte counts", (_name, body) => {
  expect(send("one", body("one")).content.type).toBe("unreadable");
  expect(requestHash(send("one", body("one")), "s")).not.toBe(requestHash(send("two", body("two")), "s"));
  expect(binding(send("one", body("one")))).not.toBe(binding(send("two", body("one"))));
});

test("JSON labelled as multipart is JSON", () => {
  expect(send("b", '{"a":1}').content.type).toBe("json");
});

test.each([
  multipart("b", ['name="a"', "1"], ['name="a"', "2"]),
  multipart("b", ['name="a"; name="b"', "1"]),
  multipart("b", ['name="a"\r\nContent-Transfer-Encoding: base64', "MQ=="]),
])("%j is ambiguous", (body) => {
  expect(send("b", body).ambiguities).not.toEqual([]);
});

test("the result does not depend on where the chunks end", async () => {
  const data = fc.string({ unit: fc.constantFrom("-", "b", "\r\n", "\r\n--b\r\n", "x"), maxLength: 8 });
  const split = (bytes: Buffer, size: number) => {
    const splitter = createMultipartSplitter("b");
    for (let at = 0; at < bytes.length; at += size) splitter.add(bytes.subarray(at, at + size));
    return splitter.end();
  };
  const property = fc.property(
    data,
    fc.constantFrom("", "", "x"),
    fc.integer({ min: 1, max: 20 }),
    (text, tail, size) => {
      const bytes = Buffer.from(upload("b", text) + tail);
      expect(split(bytes, size)).toEqual(split(bytes, bytes.length));
    },
  );
  await fc.assert(property, { seed: 3, numRuns: 500 });
});
