// The scripted agent's hands: real curl and git, run through the supervisor stand-in.
import { setTimeout as sleep } from "node:timers/promises";
import type { Sandbox } from "@oked-openshell/testkit/supervisor";

const RETRY_MS = 1000;

export interface Call {
  readonly method: string;
  /** Under the repository's API URL. */
  readonly path: string;
  readonly body?: object;
}

/** GitHub's answer, or with a `reason_code` the gate's. */
export interface Answer {
  readonly reason_code?: string;
  readonly number?: number;
  readonly title?: string;
  readonly sha?: string;
}

export interface Agent {
  shell(script: string): Promise<string>;
  send(call: Call): Promise<Answer>;
  /** Repeats a call until the answer is no longer "pending". */
  retry(call: Call): Promise<Answer>;
}

export const isPending = ({ reason_code }: Answer): boolean =>
  !!reason_code?.startsWith("oked_approval_pending");

export function createAgent(sandbox: Sandbox): Agent {
  async function run(program: string, args: string[]): Promise<string> {
    const { code, stdout, stderr } = await sandbox.run(program, args);
    if (code !== 0) throw new Error(`${program} failed: ${stdout}${stderr}`);
    return stdout;
  }

  async function send({ method, path, body }: Call): Promise<Answer> {
    const url = `https://api.github.com/repos/acme/web${path}`;
    const token = ["-H", `Authorization: Bearer ${sandbox.env["GITHUB_TOKEN"]}`];
    const data = body ? ["-d", JSON.stringify(body)] : [];
    const text = await run("curl", ["-sS", "-X", method, "-w", "\n%{http_code}", ...token, ...data, url]);
    const answer = JSON.parse(text.slice(0, -4)) as Answer;
    if (!answer.reason_code && !/\n2\d\d$/.test(text)) throw new Error(`${method} ${url} failed: ${text}`);
    return answer;
  }

  async function retry(call: Call): Promise<Answer> {
    await sleep(RETRY_MS);
    const answer = await send(call);
    return isPending(answer) ? retry(call) : answer;
  }

  return { shell: (script) => run("sh", ["-ec", script]), send, retry };
}
