import type { Pull, Repository } from "@oked-openshell/classifier";
import * as z from "zod";
import type { Ask } from "./api.ts";
import { numberSegment, repoPath } from "./names.ts";

const name = z.string().min(1);
const named = z.object({ full_name: name });
const repositorySchema = named.extend({ default_branch: name });
const namedRepositorySchema = repositorySchema.partial({ full_name: true });
const pullSchema = z.object({
  title: z.string(),
  base: z.object({ ref: name, repo: named.nullish() }),
  head: z.object({ ref: name, sha: name, repo: named.nullish() }),
});

export async function fetchRepository(ask: Ask, repo: string): Promise<Repository> {
  const found = await ask({
    kind: "default_branch",
    repo,
    target: repoPath(repo),
    schema: namedRepositorySchema,
  });
  return { repo: found.full_name ?? repo, defaultBranch: found.default_branch };
}

export async function fetchRepositoryById(ask: Ask, id: string): Promise<Repository> {
  const target = `/repositories/${numberSegment(id)}`;
  const found = await ask({ kind: "repository", repo: null, target, schema: repositorySchema });
  return { repo: found.full_name, defaultBranch: found.default_branch };
}

export async function fetchPull(ask: Ask, repo: string, number: number): Promise<Pull> {
  const target = `${repoPath(repo)}/pulls/${numberSegment(number)}`;
  const { title, base, head } = await ask({ kind: "pull", repo, target, schema: pullSchema });
  return {
    repo: base.repo?.full_name ?? repo,
    number,
    title,
    base: base.ref,
    head: head.ref,
    headRepo: head.repo?.full_name ?? null,
    headCommit: head.sha,
  };
}
