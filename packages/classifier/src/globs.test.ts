import * as fc from "fast-check";
import { expect, test } from "vitest";
import { compileGlobs } from "./index.ts";

test("a glob agrees with the regular expression that it stands for", async () => {
  const from = (letters) => fc.string({ unit: fc.constantFrom(...letters), maxLength: 7 });
  await fc.assert(
    fc.property(from("aB/*"), from("abB/"), fc.boolean(), (glob, text, ignoreCase) => {
      const pattern = new RegExp(`^${glob.replaceAll("*", ".*")}$`, ignoreCase ? "i" : "");
      expect(compileGlobs([glob], { ignoreCase })(text)).toBe(pattern.test(text));
    }),
    { seed: 1, numRuns: 3000 },
  );
});
