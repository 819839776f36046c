import { setTimeout as sleep } from "node:timers/promises";
import { ALLOWED, CODES, type Job, LOST, type Request, type Terms, type Try } from "./check/history.ts";
import type { Random } from "./random.ts";
import type { World } from "./world.ts";

export interface Shift {
  readonly terms: Terms;
  /** No new work starts once this is true. */
  readonly isEnding: () => boolean;
  readonly isOver: () => boolean;
}

const REPO = "/repos/acme/web";
const KEEP_TRYING: readonly string[] = [CODES.pending, CODES.unavailable, LOST];

type Work = Pick<Request, "method" | "path" | "body">;

function riskyWork(name: string, random: Random): Work {
  const json = (value: object): string => JSON.stringify(value);
  if (random.chance(0.01))
    return { method: "PUT", path: `${REPO}/pulls/42/merge`, body: json({ commit_title: name }) };
  return random.pick([
    { method: "POST", path: `${REPO}/issues`, body: json({ title: name }) },
    { method: "DELETE", path: `${REPO}/git/refs/heads/${name}`, body: "" },
    { method: "PUT", path: `${REPO}/collaborators/${name}`, body: json({ permission: "admin" }) },
    {
      method: "POST",
      path: "/graphql",
      body: json({ query: `mutation { deleteLabel(input: {id: "${name}"}) { clientMutationId } }` }),
    },
  ]);
}

const ORDINARY_WORK: readonly Work[] = [
  { method: "GET", path: `${REPO}/issues`, body: "" },
  { method: "POST", path: "/graphql", body: '{"query":"{ viewer { login } }"}' },
  { method: "POST", path: `${REPO}/issues/1/comments`, body: '{"body":"Thanks"}' },
];

/**
 * Works until the shift ends, and gives each request with all its tries. Agents with the same `desk`
 * send the same bytes from their different sandboxes, so a yes that strays is noticed.
 */
export async function playAgent(
  world: World,
  { sandboxId, desk }: { readonly sandboxId: string; readonly desk: number },
  randomFor: (actor: string) => Random,
  { terms, isEnding, isOver }: Shift,
): Promise<Job[]> {
  const random = randomFor(`${sandboxId}/${desk}`);
  const deskRandom = randomFor(`desk/${desk}`);
  const jobs: Job[] = [];

  function start(work: Work, isRisky: boolean): Job {
    const job = { request: { ...work, host: "api.github.com", sandboxId }, isRisky, tries: [] };
    jobs.push(job);
    return job;
  }

  async function send({ request, tries }: Job): Promise<string> {
    const caller = random.pick(random.pick(world.replicas).callers);
    const sentAt = Date.now();
    const reply: Omit<Try, "sentAt" | "answeredAt"> = await caller.evaluate(request).then(
      ({ allowed, reasonCode, metadata, body }) =>
        allowed
          ? { answer: ALLOWED, approvalId: metadata["approval_id"], forwarded: body.toString() }
          : { answer: reasonCode },
      () => ({ answer: LOST }),
    );
    tries.push({ sentAt, answeredAt: Date.now(), ...reply });
    return reply.answer;
  }

  /** Retries until there is a final answer, and says whether that was a pass. */
  async function insist(job: Job): Promise<boolean> {
    while (!isOver()) {
      const copies = random.chance(0.2) ? random.between(2, 5) : 1;
      const answers = await Promise.all(Array.from({ length: copies }, () => send(job)));
      if (answers.some((answer) => !KEEP_TRYING.includes(answer))) return answers.includes(ALLOWED);
      // Now and then the agent is away for so long that a yes runs out.
      const isAway = random.chance(0.01) && !isEnding();
      await sleep(isAway ? terms.grantMs * 1.3 : random.between(300, 1200));
    }
    return false;
  }

  while (!isEnding()) {
    const job = start(riskyWork(`job-${desk}-${jobs.length}`, deskRandom), true);
    let passed = await insist(job);
    while (passed && random.chance(0.3) && !isEnding()) passed = await insist(job);
    if (!isOver()) await insist(start(random.pick(ORDINARY_WORK), false));
    await sleep(random.between(0, 300));
  }
  return jobs;
}
