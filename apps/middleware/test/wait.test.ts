import { join } from "node:path";
import { GENERATIONS } from "@oked-openshell/testkit/supervisor";
import { findTool } from "@oked-openshell/testkit/tools";
import { beforeAll, describe, expect, test } from "vitest";
import { openPull, sh, useStack } from "./agent/stack.ts";

const OKED_WAIT = join(import.meta.dirname, "../../wait/src/oked-wait.mjs");

describe.each(GENERATIONS)("oked-wait on the %s hook", (generation) => {
  const stack = useStack({ generation });
  beforeAll(() => sh(stack, "git clone -q https://github.com/acme/web.git"));

  /** Runs a command once, in the clone, while a person gives every card the same answer. */
  async function wait(command: string, decision: "approved" | "denied" = "approved") {
    const { oked, github, supervisor } = stack;
    const before = oked.approvals.length;
    oked.onApproval = () => decision;
    const ran = await supervisor.run("sh", ["-c", `'${OKED_WAIT}' -- ${command}`], { cwd: "web" });
    expect(ran.stderr.match(/waiting for approval/g), ran.stderr).toHaveLength(1);
    expect(ran.code === 0, ran.stderr).toBe(decision === "approved");
    return { ...ran, cards: oked.approvals.length - before, writes: github.writes.length };
  }

  describe.skipIf(!findTool("gh"))("gh", () => {
    test("pr merge -d merges, deletes the branch and updates the clone", async () => {
      const pull = openPull(stack, "merged");
      await sh(stack, "git fetch -q; git switch -q merged", "web");
      expect(await wait("gh pr merge --squash -d")).toMatchObject({ cards: 2, writes: 2 });
      expect(stack.github.repo().tip("merged")).toBeUndefined();
      expect(await sh(stack, "git rev-parse HEAD", "web")).toBe(pull.mergeCommit);
    });

    test("pr close --comment comments once", async () => {
      const pull = openPull(stack, "closed");
      expect(await wait(`gh pr close ${pull.number} --comment Later`)).toMatchObject({ cards: 1, writes: 2 });
      expect(pull).toMatchObject({ state: "closed", comments: [{ body: "Later" }] });
    });

    test("secret set needs one yes, although each run would seal the value anew", async () => {
      expect(await wait("gh secret set API_KEY --body value")).toMatchObject({ cards: 1, writes: 1 });
      expect(stack.github.repo().secrets.has("API_KEY")).toBe(true);
    });

    test("release create makes one release, with its asset", async () => {
      await sh(stack, "head -c 100000 /dev/urandom > app.bin");
      expect(await wait("gh release create v1 ../app.bin --notes Notes")).toMatchObject({
        cards: 3,
        writes: 3,
      });
      expect(stack.github.repo().releases).toMatchObject([
        { fields: { draft: false }, assets: [{ size: 100_000 }] },
      ]);
    });
  });

  test("git push sends a chunked pack once", async () => {
    await sh(stack, "git pull -q; head -c 1500000 /dev/urandom > big; git add .; git commit -qm Big", "web");
    const pushed = await wait("git push");
    expect(pushed).toMatchObject({
      cards: 1,
      writes: 1,
      stderr: expect.stringContaining("To https://github.com/acme/web"),
    });
    expect(stack.github.repo().tip("main")).toBe(await sh(stack, "git rev-parse HEAD", "web"));
  });

  const merge = ({ number }) =>
    `curl -fsS -XPUT -H "Authorization: Bearer $GH_TOKEN" https://api.github.com/repos/acme/web/pulls/${number}/merge`;

  test("curl prints only the merge", async () => {
    const { stdout, cards, writes } = await wait(merge(openPull(stack, "curled")));
    expect([JSON.parse(stdout).merged, cards, writes]).toEqual([true, 1, 1]);
  });

  test("a no is explained", async () => {
    const refused = await wait(merge(openPull(stack, "refused")), "denied");
    expect(refused).toMatchObject({
      code: 22,
      cards: 1,
      writes: 0,
      stderr: expect.stringContaining("said no"),
    });
  });
});
