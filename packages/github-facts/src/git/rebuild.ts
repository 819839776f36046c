import * as z from "zod";
import { Failure } from "../failure.ts";
import { idOf } from "./objects.ts";

export const idSchema = z.string().regex(/^[\da-f]{40}$/);

export const treeSchema = z.object({
  truncated: z.boolean().optional(),
  tree: z.array(z.object({ path: z.string(), mode: z.string(), sha: idSchema })),
});

const personSchema = z.object({ name: z.string(), email: z.string(), date: z.string() });
const withId = z.object({ sha: idSchema });
export const commitSchema = withId.extend({ tree: withId, parents: z.array(withId) });
export const wholeCommitSchema = commitSchema.extend({
  author: personSchema,
  committer: personSchema,
  message: z.string(),
  verification: z.object({ signature: z.string().nullish(), payload: z.string().nullish() }).nullish(),
});

/** Every quarter of an hour from -12:00 to +14:00. */
const TIME_ZONES = Array.from({ length: 105 }, (_, index) => {
  const minutes = Math.abs(index - 48) * 15;
  const digits = Math.floor(minutes / 60) * 100 + (minutes % 60);
  return (index < 48 ? "-" : "+") + String(digits).padStart(4, "0");
});
/** Each guess is hashed, so a longer message is not worth it. */
const MAX_GUESSED_MESSAGE = 16 * 1024;

/** The bytes of a tree, from GitHub's listing of it, proven by its id. */
export function rebuildTree(id: string, listing: z.infer<typeof treeSchema>): Buffer {
  if (listing.truncated) throw new Failure("A root tree is too large for GitHub to list.");
  const entries = listing.tree.map(({ path, mode, sha }) => {
    const isTree = /^0?40000$/.test(mode);
    return {
      sortKey: Buffer.from(isTree ? `${path}/` : path),
      bytes: [Buffer.from(`${isTree ? "40000" : mode} ${path}\0`), Buffer.from(sha, "hex")],
    };
  });
  entries.sort((a, b) => a.sortKey.compare(b.sortKey));
  const data = Buffer.concat(entries.flatMap((entry) => entry.bytes));
  if (idOf({ type: "tree", data }) !== id)
    throw new Failure("A tree that GitHub listed does not match its id.");
  return data;
}

/** The bytes of a commit, if a guess at what GitHub leaves out (time zones, the last newline) has its id. */
export function rebuildCommit(commit: z.infer<typeof wholeCommitSchema>): Buffer | undefined {
  for (const guess of guesses(commit)) {
    const data = Buffer.from(guess);
    if (idOf({ type: "commit", data }) === commit.sha) return data;
  }
  return undefined;
}

function* guesses(commit: z.infer<typeof wholeCommitSchema>): Generator<string> {
  const { signature, payload } = commit.verification ?? {};
  if (signature && payload) {
    for (const lines of [signature.trimEnd(), signature]) {
      yield payload.replace("\n\n", () => `\ngpgsig ${lines.replaceAll("\n", "\n ")}\n\n`);
    }
    return;
  }
  if (commit.message.length > MAX_GUESSED_MESSAGE) return;
  const links = `tree ${commit.tree.sha}\n${commit.parents.map(({ sha }) => `parent ${sha}\n`).join("")}`;
  const [author, committer] = [commit.author, commit.committer].map(
    ({ name, email, date }) => `${name} <${email}> ${Date.parse(date) / 1000}`,
  );
  for (const zone of TIME_ZONES) {
    const text = `${links}author ${author} ${zone}\ncommitter ${committer} ${zone}\n\n${commit.message}`;
    yield* [`${text}\n`, text];
  }
}
