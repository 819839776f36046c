import { type Github, type GithubOptions, startGithub } from "../github/index.ts";
import { type Oked, startOked } from "../oked/index.ts";
import { startServer, type TestServer } from "../server/index.ts";
import { startSupervisor, type Supervisor, type SupervisorOptions } from "../supervisor/index.ts";

const AGENT_TOKEN = "ghp_standin_agent_token";
const GITHUB_HOSTS = ["api.github.com", "github.com", "uploads.github.com"];

export interface StackOptions extends Partial<Omit<SupervisorOptions, "port">> {
  /** Who takes the approvals: the OKed stand-in by default. */
  readonly approver?: "oked" | "built-in";
  /** Added to the server's config, which already points at the stand-ins. */
  readonly config?: { readonly github?: object; readonly [key: string]: unknown };
  readonly github?: GithubOptions;
}

export interface Stack {
  readonly github: Github;
  /** It hears nothing when the approver is the built-in one. */
  readonly oked: Oked;
  readonly server: TestServer;
  readonly supervisor: Supervisor;
  close(): Promise<void>;
}

/**
 * The real server between stand-ins for all that it talks to. GitHub takes writes only with the
 * agent's token, which the sandbox knows only as a placeholder.
 *
 * @example
 * const { supervisor, oked } = await startStack({ generation: "unary" });
 * await supervisor.run("gh", ["pr", "merge", "42", "--squash", "-R", "acme/web"]); // Denied, as pending.
 * oked.decide((await oked.nextApproval()).id, "approved");
 */
export async function startStack(options: StackOptions = {}): Promise<Stack> {
  const { approver = "oked", config = {} } = options;
  const parts: { close(): Promise<void> }[] = [];
  async function started<Part extends (typeof parts)[number]>(starting: Promise<Part>): Promise<Part> {
    const part = await starting;
    parts.unshift(part);
    return part;
  }
  async function close(): Promise<void> {
    for (const part of parts.splice(0)) await part.close();
  }

  try {
    const github = await started(startGithub({ agentToken: AGENT_TOKEN, ...options.github }));
    const oked = await started(startOked());
    const server = await started(
      startServer({
        config: {
          ...(approver === "oked" && { oked: { api_url: oked.url } }),
          ...config,
          github: { api_url: github.url, ...config.github },
        },
        env: {
          OKED_GITHUB_READ_TOKEN: github.token,
          ...(approver === "oked" && { OKED_API_KEY: oked.apiKey }),
        },
      }),
    );
    const supervisor = await started(
      startSupervisor({
        ...options,
        port: server.port,
        upstreams: {
          ...Object.fromEntries(GITHUB_HOSTS.map((host) => [host, github.url])),
          ...options.upstreams,
        },
        credentials: { GITHUB_TOKEN: AGENT_TOKEN, GH_TOKEN: AGENT_TOKEN, ...options.credentials },
      }),
    );
    return { github, oked, server, supervisor, close };
  } catch (error) {
    await close();
    throw error;
  }
}
