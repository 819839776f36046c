import * as fc from "fast-check";
import { expect, test } from "vitest";
import { hostGlob, matches, pathGlob, scopeGlob, witness } from "./glob.ts";

test.each([
  [hostGlob, "*.a.com", "x.a.com", true],
  [hostGlob, "*.a.com", "x.y.a.com", false],
  [hostGlob, "**.a.com", "x.y.a.com", true],
  [hostGlob, "**.a.com", "a.com", false],
  [hostGlob, "*a.com", "a.com", true],
  [hostGlob, "API.a.com.", "api.a.com", true],
  [hostGlob, "**", "a.com", true],
  [hostGlob, "*", "a.com", false],
  [pathGlob, "/x/**", "/x", false],
  [pathGlob, "/x/**", "/x/y/z", true],
  [pathGlob, "/X", "/x", false],
  [pathGlob, "**", "/x/y", true],
  [scopeGlob, "/x/**", "/x", true],
  [scopeGlob, "/x/**", "/xy", false],
])("glob %# matches as OpenShell does", (compile, pattern, text, expected) => {
  expect(matches(compile(pattern), text)).toBe(expected);
});

const labels = (...choices) => fc.array(fc.constantFrom(...choices), { minLength: 1, maxLength: 3 });
const pattern = labels("a", "b", "*", "a*", "*b", "**").map((parts) => parts.join("."));

function byRegExp(source, host) {
  const whole = { "*": "[^.]+", "**": "[^.].*" };
  const parts = source.split(".").map((label) => whole[label] ?? label.replace("*", "[^.]*"));
  return new RegExp(`^${parts.join("\\.")}$`).test(host);
}

test("a witness is right, and is missing only when no small host would do", async () => {
  const names = ["a", "b", "ab", "c"];
  const longer = (hosts) => hosts.flatMap((host) => names.map((name) => `${host}.${name}`));
  const hosts = [...names, ...longer(names), ...longer(longer(names))];
  const patterns = (minLength) => fc.array(pattern, { minLength, maxLength: 2 });
  await fc.assert(
    fc.property(patterns(1), patterns(0), (all, none) => {
      const fits = (host) =>
        all.every((each) => byRegExp(each, host)) && !none.some((each) => byRegExp(each, host));
      const found = witness(all.map(hostGlob), none.map(hostGlob));
      expect(found === undefined ? !hosts.some(fits) : fits(found)).toBe(true);
    }),
    { seed: 1, numRuns: 400 },
  );
});
