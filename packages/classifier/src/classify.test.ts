import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { canonicalize } from "@oked-openshell/request";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { A, effectOf, KNOWN, MAIN, mutation, push, rest } from "../test/helpers.ts";
import { mutationEntries, restEntries } from "./catalog/catalog.ts";
import { classify, createClassifier, isAbove, toRawRequest } from "./index.ts";

const RUNS = { seed: 1, numRuns: 2000 };
const routes = fc.constantFrom(...restEntries()).map(({ method, path }) => ({
  method,
  path: path
    .replace("{owner}/{repo}", "acme/web")
    .replace("{ref+}", "heads/main")
    .replaceAll(/\{.*?\}/g, "7"),
}));

test("respelling a request never lowers its tier", async () => {
  const respellings = [
    (r) => ({ ...r, path: `${r.path}/` }),
    (r) => ({ ...r, path: r.path.replaceAll("/", "//") }),
    (r) => ({
      ...r,
      path: r.path.replace(/[a-z]/g, (c, at) =>
        r.path.startsWith("main", at - "main".indexOf(c)) ? c : c.toUpperCase(),
      ),
    }),
    (r) => ({ ...r, path: r.path.replaceAll("s", "%73") }),
    (r) => ({ ...r, path: r.path.replace(/(?<=.)\/(?=[^/]*$)/, "%2F") }),
    (r) => ({
      ...r,
      path: r.path.replace("/repos/acme/web", (found, at) => (at === 0 ? "/repositories/1" : found)),
    }),
    (r) => ({ ...r, path: r.path.replace(/^\/orgs\/7\/teams\//, "/organizations/7/team/") }),
    (r) => ({ ...r, path: `/x/..${r.path}` }),
    (r) => ({ ...r, method: r.method.toLowerCase() }),
    (r) => ({ ...r, method: "POST", headers: { "x-http-method-override": r.method, ...r.headers } }),
    (r) => ({ ...r, origin: "https://git.example.com/api/v3" }),
    (r) => ({ ...r, body: { ...r.body, jsonrpc: "2.0", method: "ping" } }),
    (r) => ({ ...r, query: new URLSearchParams({ ...r.body }).toString(), body: undefined }),
  ];
  const bodies = fc.constantFrom(
    {},
    { private: false },
    { force: true, sha: A },
    { base: "main" },
    { body: "/lgtm" },
    { event: "APPROVE" },
  );
  const tierOf = ({
    method,
    origin = "https://api.github.com",
    path,
    query = "",
    headers,
    body,
  }: Record<string, string>) =>
    classify(
      { method, url: `${origin}${path}?${query}`, headers, body },
      { ...KNOWN, enterpriseHosts: ["git.example.com"] },
    ).tier;
  await fc.assert(
    fc.property(
      routes,
      bodies,
      fc.shuffledSubarray(respellings, { maxLength: 4 }),
      (route, body, changes) => {
        const plain = { ...route, body };
        expect(
          isAbove(tierOf(plain), tierOf(changes.reduce((request, change) => change(request), plain))),
        ).toBe(false);
      },
    ),
    { ...RUNS, numRuns: 5000 },
  );
});

test("no value in any argument makes a judge fail", async () => {
  const odd = fc.oneof(
    fc.jsonValue({ maxDepth: 2 }),
    fc.constantFrom("PR", "R", "FEAT", "\ud800", "constructor", { toString: 1 }, [null]),
  );
  const restKeys = fc.constantFrom(
    ..."ref sha branch base head tree event body labels name private force content config".split(" "),
  );
  const judged = restEntries().filter(({ operation }) =>
    /^(?:git|contents|pulls|issues|repos)\./.test(operation),
  );
  const inputs = fc.oneof(
    fc
      .tuple(fc.constantFrom(...judged), fc.dictionary(restKeys, odd))
      .map(([{ method, path }, body]) => rest(`${method} ~${path.replaceAll(/\{.*?\}/g, "7")}`, body)),
    fc
      .constantFrom(...mutationEntries())
      .chain(([name, entry]) =>
        fc.dictionary(fc.constantFrom("x", ...entry.inputs), odd).map((input) => mutation(name, input)),
      ),
    fc.record({
      method: fc.string(),
      url: fc.webPath().map((path) => `https://api.github.com${path}`),
      body: fc.uint8Array(),
    }),
  );
  await fc.assert(
    fc.property(inputs, fc.constantFrom({}, KNOWN), (input, options) => {
      expect(classify(input, options).summary).not.toBe("Send a request that could not be read");
    }),
    { ...RUNS, numRuns: 4000 },
  );
});

test.each(["", "/repos/acme/web", "file:///etc/passwd", "https://"])("the URL %j needs a person", (url) => {
  expect(effectOf({ method: "GET", url })).toMatchObject({
    tier: "high_stakes",
    kind: "unknown",
    floor: "review",
  });
});

test.each([
  [rest("POST /issues/1/comments"), { tier: "review", floor: "safe", fieldsComplete: false }],
  [rest("PATCH"), { tier: "high_stakes", floor: "safe" }],
  [rest("GET /issues"), { tier: "review", kind: "unknown" }],
  [push(), { tier: "high_stakes", scope: { repo: "acme/web", branch: null } }],
  [rest("POST ~/markdown"), { tier: "review", kind: "unknown", floor: "safe" }],
  [{ method: "POST", url: "https://github.com/acme/web/git-upload-pack" }, { tier: "safe" }],
])("an unseen body: %j", (input, expected) => {
  const request = canonicalize({ ...toRawRequest(input), body: "unseen" });
  expect(createClassifier(MAIN)(request).effects).toMatchObject([expected]);
});

test.each([
  ["objects/batch", { operation: "download" }, "safe"],
  ["locks/verify", {}, "safe"],
  ["objects/batch", { operation: "upload" }, "warning"],
  ["objects/batch", { operation: "other" }, "review"],
  ["locks/1/unlock", { force: true }, "review"],
])("LFS %s %j is %s", (endpoint, body, tier) => {
  const url = `https://github.com/acme/web.git/info/lfs/${endpoint}`;
  expect(classify({ method: "POST", url, body }).tier).toBe(tier);
});

test("importing it loads no I/O module, server package or API description", { timeout: 60_000 }, () => {
  const script = `
    import { registerHooks } from "node:module";
    const loaded = new Set();
    registerHooks({ resolve(name, context, next) { loaded.add(name); return next(name, context); } });
    await import("@oked-openshell/classifier");
    console.log(JSON.stringify([...loaded].filter((name) => !name.startsWith("."))));`;
  const args = ["--conditions=@oked-openshell/source", "--input-type=module", "--eval", script];
  const loaded = JSON.parse(
    execFileSync(process.execPath, args, {
      cwd: fileURLToPath(new URL(".", import.meta.url)),
      encoding: "utf8",
    }),
  );
  const allowed =
    /^(?:@oked-openshell\/(?:classifier|request)|re2js|lru-cache|graphql\/language\/parser|node:(?:buffer|crypto|path|querystring|util|zlib|diagnostics_channel))$/;
  expect(loaded).toContain("re2js");
  expect(loaded.filter((name) => !allowed.test(name))).toEqual([]);
});
