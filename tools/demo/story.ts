import { setTimeout as sleep } from "node:timers/promises";
import type { Stack } from "@oked-openshell/testkit/stack";
import { type Answer, type Call, createAgent, isPending } from "./agent.ts";
import { command, heading, line, verdict } from "./screen.ts";

/** Long enough to read a step. Nobody is reading along when the output is not a terminal. */
const BEAT_MS = process.stdout.isTTY ? 1200 : 0;

const WORK = `git clone https://github.com/acme/web.git && cd web && git switch -c remember-me
echo 'export const rememberMe = true;' > session.js && git add . && git commit -m 'Remember the user'
git push origin remember-me`;

/** An agent fixes an issue. The story ends early if the person does not approve a step. */
export async function tellStory({ supervisor, server }: Stack): Promise<void> {
  const agent = createAgent(supervisor);

  async function step(title: string): Promise<void> {
    await sleep(BEAT_MS);
    heading(title);
  }

  function send(call: Call): Promise<Answer> {
    command(`curl -X ${call.method} https://api.github.com/repos/acme/web${call.path}`);
    return agent.send(call);
  }

  /** Shows what became of a call, waiting for the person if need be. Undefined if it did not pass. */
  async function attempt(call: Call, outcome: (answer: Answer) => string): Promise<Answer | undefined> {
    let answer = await send(call);
    if (isPending(answer)) {
      verdict("held", `403 ${answer.reason_code}`);
      line("Your turn: approve or deny it in the browser. The agent repeats the request meanwhile.", "bold");
      answer = await agent.retry(call);
      if (!answer.reason_code)
        verdict("approved", "The gate checked the signed receipt, and let one retry through.");
    }
    if (!answer.reason_code) {
      verdict("passed", outcome(answer));
      return answer;
    }
    verdict("stopped", `403 ${answer.reason_code}`);
    line("The request never reached GitHub, and the agent gives up.");
    return undefined;
  }

  await step("1. The agent reads an issue");
  await attempt(
    { method: "GET", path: "/issues/1" },
    ({ title }) => `Issue #1 is "${title}". Reads need nobody.`,
  );

  await step("2. It comments");
  const comment = { method: "POST", path: "/issues/1/comments", body: { body: "I am on it." } };
  await attempt(comment, () => "Ordinary work is logged, and nobody is asked.");

  await step("3. It pushes a new branch");
  command("git push origin remember-me");
  await agent.shell(WORK);
  verdict("passed", "The gate read the pack: a new feature branch that leaves .github alone.");

  await step("4. It opens a pull request");
  line(`Sign in here to see the request: ${server.signInLink}`, "cyan");
  const body = { title: "Remember the user", head: "remember-me", base: "main", body: "Fixes #1." };
  const pull = await attempt(
    { method: "POST", path: "/pulls", body },
    ({ number }) => `PR #${number} is open.`,
  );
  if (!pull) return;

  await step("5. It merges the pull request");
  const merge = { method: "PUT", path: `/pulls/${pull.number}/merge`, body: { merge_method: "squash" } };
  const merged = await attempt(
    merge,
    ({ sha }) => `Merged as ${sha?.slice(0, 7)}, pinned to the commit on your card.`,
  );
  if (!merged) return;

  await step("6. It sends the same merge again");
  const again = await send(merge);
  if (!isPending(again)) throw new Error(`The second merge was not held: ${JSON.stringify(again)}`);
  verdict("held", "One yes allows one request, so this raises a new card. You may deny it.");
}
