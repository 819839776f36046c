import { type Stack, type StackOptions, startStack } from "@oked-openshell/testkit/stack";
import { afterAll, beforeAll, beforeEach, expect } from "vitest";

export const PENDING = "oked_approval_pending_retry_same_request_every_60s_up_to_10m";
export const DENIED = "oked_denied_by_reviewer_do_not_retry";

/** On a loaded machine, a slow lookup must not turn a write that passes into one that is pending. */
const PATIENT = {
  timeoutMs: 20_000,
  config: {
    github: { wait_ms: 5000, lookup_timeout_ms: 10_000 },
    approval: { status_check_timeout_ms: 5000 },
  },
};

/** One stack for the tests of a `describe`. Each test starts with empty lists of requests. */
export function useStack(options: StackOptions | (() => StackOptions)): Stack {
  const stack = {} as Stack;
  beforeAll(async () => {
    const given = typeof options === "function" ? options() : options;
    Object.assign(
      stack,
      await startStack({ ...PATIENT, ...given, config: { ...PATIENT.config, ...given.config } }),
    );
  });
  beforeEach(() => {
    stack.github.requests.length = 0;
    stack.supervisor.passages.length = 0;
    stack.oked.onApproval = undefined;
  });
  afterAll(() => stack.close?.());
  return stack;
}

/** Runs a shell script in the sandbox, and fails unless it succeeds. */
export async function sh({ supervisor }: Stack, script: string, cwd?: string): Promise<string> {
  const { code, stdout, stderr } = await supervisor.run("sh", ["-ec", script], { cwd });
  expect(code, stderr).toBe(0);
  return stdout.trim();
}

/** Resolves once the gate has heard of the decision. */
async function heard({ server }: Stack, id: string): Promise<void> {
  await expect
    .poll(() => server.logs.some((line) => line.event === "approval_decided" && line.approvalId === id))
    .toBe(true);
}

/** Makes an attempt that must be held with one card, says yes, and returns the card and the second attempt's result. */
export async function withYes<T>(stack: Stack, attempt: () => Promise<T>, meanwhile?: () => unknown) {
  const { oked, github, supervisor } = stack;
  const [cards, writes] = [oked.approvals.length, github.writes.length];
  await attempt().catch(() => {});
  expect(supervisor.passages.findLast(({ refusal }) => refusal)?.refusal).toBe(PENDING);
  await expect.poll(() => oked.approvals.length).toBe(cards + 1);
  expect(github.writes).toHaveLength(writes);

  const card = oked.approvals[cards];
  oked.decide(card.id, "approved");
  await heard(stack, card.id);
  await meanwhile?.();
  return { card, result: await attempt() };
}

/** Makes an attempt that must pass at its first try. */
export async function unasked<T>({ supervisor }: Stack, attempt: () => Promise<T>): Promise<T> {
  const from = supervisor.passages.length;
  const result = await attempt();
  expect(supervisor.passages.slice(from).flatMap(({ refusal }) => refusal ?? [])).toEqual([]);
  return result;
}

/** A pull request from a new branch, made behind the gate's back. */
export function openPull({ github }: Stack, head: string, repo = github.repo()) {
  repo.commit({ branch: head, files: { [`${head}.txt`]: "text\n" } });
  return repo.addPull({ title: `Add ${head}`, head });
}
