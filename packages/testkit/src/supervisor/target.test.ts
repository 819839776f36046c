import * as fc from "fast-check";
import { expect, test } from "vitest";
import { canonicalPath } from "./target.ts";

test.each([
  ["/", "/"],
  ["/Repos//%61cme/./x/../web/", "/Repos/acme/web/"],
  ["/a;v=1/b%3Bc/%2e%2e/d", "/a/d"],
  ["/a/heads%2fmain", "/a/heads%2Fmain"],
  ["/a%252Fb\\c%c3%a9%20", "/a%252Fb%5Cc%C3%A9%20"],
  ["/a/b/..", "/a/"],
])("%s becomes %s", (raw, path) => expect(canonicalPath(raw, true)).toBe(path));

test.each(["/..", "/a%0a", "/é", "/a#b", "/%zz", "/a%2F..%2Fb", `/${"a".repeat(4096)}`, "a"])(
  "rejects path %#",
  (raw) => expect(canonicalPath(raw, true)).toBeUndefined(),
);

test("an encoded slash needs the policy's leave", () => {
  expect(canonicalPath("/heads%2Fmain", false)).toBeUndefined();
});

test("a canonical path is its own canonical form", async () => {
  const piece = fc.constantFrom("/", ".", "..", "a", ";", "%2F", "%2e", "%25", "%3B", "\\", "2F");
  const property = fc.property(fc.array(piece), (pieces) => {
    const path = canonicalPath(`/${pieces.join("")}`, true);
    expect(path && canonicalPath(path, true)).toBe(path);
  });
  await fc.assert(property, { seed: 1, numRuns: 2000 });
});
