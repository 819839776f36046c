import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { renderReference } from "../../scripts/reference.ts";
import { renderTables } from "../../scripts/tables.ts";
import { effectOf, KNOWN, mutation, rest } from "../../test/helpers.ts";
import { JUDGES } from "../github/judges/index.ts";
import { compileGlobs, isAbove, needsPerson, operationNames } from "../index.ts";
import { allEntries, familyOf, mutationEntries, namesIn, restEntries } from "./catalog.ts";
import { FAMILIES } from "./families.ts";
import { TWINS } from "./twins.ts";

test("the generated files are what `npm run generate` would write", { timeout: 60_000 }, () => {
  const files = { ...renderTables(), "../../docs/operations.md": renderReference() };
  for (const [path, text] of Object.entries(files)) {
    expect(readFileSync(new URL(`../../${path}`, import.meta.url), "utf8") === text, path).toBe(true);
  }
});

test("every write has a family, and no family takes whatever comes", () => {
  expect(allEntries().filter(({ operation }) => !familyOf(operation))).toEqual([]);
  for (const name of [
    "widgets.polish",
    "repos.polish",
    "orgs.polish",
    "pulls.polish",
    "graphql.polishWidget",
  ]) {
    expect(familyOf(name)).toBeUndefined();
  }
});

test("what passes unasked, or deletes below high_stakes, is spelt out", () => {
  const byPattern = allEntries().filter(({ operation, deletes }) => {
    const { tier, operations } = familyOf(operation)!;
    return (
      (!needsPerson(tier) || (deletes && tier !== "high_stakes")) && !namesIn(operations).includes(operation)
    );
  });
  expect(byPattern).toEqual([]);
});

test("every name in the tables is in use", () => {
  const operations = new Set(allEntries().map(({ operation }) => operation));
  const members = Map.groupBy(operations, familyOf);
  const idle = FAMILIES.flatMap((family) =>
    namesIn(family.operations).filter(
      (name) => !members.get(family)?.some(compileGlobs([name], { ignoreCase: false })),
    ),
  );
  expect(idle).toEqual([]);
  expect(Object.keys(JUDGES).filter((name) => !operations.has(name))).toEqual([]);

  const inRest = new Set(restEntries().map(({ operation }) => operation));
  for (const field of Object.keys(TWINS)) {
    const { operation, renames = {} } = mutationEntries().get(field)!;
    expect(inRest.has(operation), field).toBe(true);
    expect(
      Object.keys(renames).length === 0 ||
        mutationEntries()
          .get(field)!
          .inputs.some((name) => name in renames),
    ).toBe(true);
  }
});

function expectInFamily(effect, { operation, name }) {
  const { tier, rises } = familyOf(operation)!;
  expect([effect.operation, ...effect.aliases], name).toEqual(expect.arrayContaining([`github.${name}`]));
  expect(effect.operation).toBe(`github.${operation}`);
  expect(isAbove(tier, effect.tier) || isAbove(effect.tier, rises?.to ?? tier), name).toBe(false);
  expect(effect.summary).toMatch(/^[A-Z]/);
  expect(effect.summary).not.toContain("undefined");
  expect(effect.aliases.filter((alias) => !operationNames().includes(alias))).toEqual([]);
}

test("every REST write is found at its path", () => {
  for (const entry of restEntries()) {
    const path = entry.path.replaceAll(/\{[\w-]+\+\}/g, "a/b").replaceAll(/\{.*?\}/g, "7");
    expectInFamily(effectOf(rest(`${entry.method} ~${path}`, {}), KNOWN), entry);
  }
});

test("every mutation is found by its root field", () => {
  for (const [field, entry] of mutationEntries()) {
    const input = Object.fromEntries(entry.ids.map((name) => [name, "PR"]));
    expectInFamily(effectOf(mutation(field, input), KNOWN), entry);
  }
});

test("whatever grants access or drops a safeguard is high_stakes", () => {
  const grave =
    /collaborator|\/teams|members|invitations|\/(?:gpg_|ssh_signing_)?keys|hooks?\b|\/secrets|\/protection\b|rulesets|transfer|token$|jitconfig/;
  const lower = restEntries().filter(
    (entry) => grave.test(entry.path) && familyOf(entry.operation)!.tier !== "high_stakes",
  );
  expect(lower.map(({ name }) => name).sort()).toEqual(["apps.checkToken", "codespaces.stopInOrganization"]);
});
