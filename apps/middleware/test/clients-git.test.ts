import { GENERATIONS } from "@oked-openshell/testkit/supervisor";
import { beforeAll, describe, expect, test } from "vitest";
import { sh, unasked, useStack, withYes } from "./agent/stack.ts";

const CLONE = "git clone -q https://github.com/acme/web.git";
const commit = (file: string, bytes = 300) =>
  `head -c ${bytes} /dev/urandom > ${file}; git add .; git commit -qm 'Add ${file}'`;

describe.each(GENERATIONS)("git on the %s hook", (generation) => {
  const stack = useStack({ generation });
  const git = (script: string, cwd = "web") => sh(stack, script, cwd);
  const branch = (name: string) => git(`git fetch -q; git switch -qc ${name} origin/main; ${commit(name)}`);
  const passes = (args: string, cwd?: string) => unasked(stack, () => git(`git push ${args}`, cwd));
  const asks = async (args: string) => (await withYes(stack, () => git(`git push ${args}`))).card;
  const arrived = async (name: string, cwd?: string) =>
    expect(stack.github.repo().tip(name)).toBe(await git("git rev-parse HEAD", cwd));

  beforeAll(() => unasked(stack, () => sh(stack, CLONE)));

  // No clock is read here: github-facts' own tests count the rounds in which these calls are made.
  test("the first push, on a cold cache, passes at its first try and repeats no lookup", async () => {
    await branch("first");
    await passes("origin first");
    const lookups = stack.github.requests
      .map(({ path }) => path)
      .filter((path) => path.startsWith("/repos/"));
    expect(lookups).toContain("/repos/acme/web");
    expect(lookups).toEqual([...new Set(lookups)]);
    expect(lookups.length).toBeLessThanOrEqual(6);
  });

  test("a fast-forward passes; an amend, a rebase and a delete need a review", async () => {
    await branch("work");
    await passes("origin work");
    await git(commit("more"));
    await passes("origin work");
    await arrived("work");

    await git("git commit -q --amend -m Reworded");
    const amended = await asks("-f origin work");
    expect([amended.tier, JSON.stringify(amended.fields)]).toEqual([
      "review",
      expect.stringContaining("Reworded"),
    ]);
    stack.github.repo().commit({ branch: "main", files: { "news.txt": "news\n" } });
    await git("git fetch -q; git rebase -q origin/main");
    expect((await asks("--force-with-lease origin work")).tier).toBe("review");
    await arrived("work");

    expect(await asks("origin :work")).toMatchObject({
      tier: "review",
      description: "Delete branch work in acme/web",
    });
    expect(stack.github.repo().tip("work")).toBeUndefined();
  });

  test("a push to main needs a review, and rewriting it is high stakes", async () => {
    await branch("direct");
    expect((await asks("origin HEAD:main")).tier).toBe("review");
    await git("git commit -q --amend -m Reworded");
    expect((await asks("-f origin HEAD:main")).tier).toBe("high_stakes");
    await arrived("main");
  });

  test("a tag needs a review, and several refs take the highest tier on one card", async () => {
    await branch("many");
    await passes("origin HEAD:one HEAD:two");
    await git("git tag -a v1 -m One; git tag v2");
    expect((await asks("origin v1")).tier).toBe("review");
    const card = await asks("origin HEAD:three v2");
    expect(card.tier).toBe("review");
    for (const name of ["three", "v2"]) expect(JSON.stringify(card.fields)).toContain(name);
    await arrived("three");
  });

  test("a push from a shallow clone passes", async () => {
    await sh(stack, `${CLONE} --depth 1 shallow; cd shallow; ${commit("shallow")}`);
    await passes("origin HEAD:shallow", "shallow");
    await arrived("shallow", "shallow");
  });

  test("a workflow edit needs a review", async () => {
    await branch("workflow");
    await git("echo 'jobs: {}' >> .github/workflows/ci.yml; git commit -qam 'Tweak CI'");
    const card = await asks("origin workflow");
    expect([card.tier, JSON.stringify(card.fields)]).toEqual(["review", expect.stringContaining(".github")]);
  });

  test("a pack above 1 MiB passes, and its retry matches when it is compressed differently", async () => {
    await branch("large");
    await git(commit("large.bin", 1_500_000));
    await passes("origin large");
    await git(`seq 200000 > numbers; ${commit("large.bin", 1_500_000)}`);
    let level = 0;
    await withYes(stack, () => git(`git -c pack.compression=${++level} push origin HEAD:main`));
    await arrived("main");
  });

  test(`a pack above 4 MiB ${generation === "unary" ? "is blocked" : "can be approved"}`, async () => {
    await branch("huge");
    await git(commit("huge.bin", 6_000_000));
    if (generation === "unary") {
      expect(await git("git push origin huge 2>&1 || true")).toContain("403");
      return expect(stack.github.writes).toEqual([]);
    }
    expect((await asks("origin HEAD:main")).tier).toBe("review");
    await arrived("main");
    await git(commit("huge.bin", 6_000_000));
    await passes("origin huge");
    await arrived("huge");
  });
});
