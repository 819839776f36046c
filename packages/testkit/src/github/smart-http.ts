import { spawn } from "node:child_process";
import type { IncomingMessage, ServerResponse } from "node:http";
import type { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { createGunzip } from "node:zlib";
import { GIT_ENV } from "./git.ts";

export interface GitCall {
  readonly repo: string;
  readonly service: "upload-pack" | "receive-pack";
  readonly advertise: boolean;
}

export function gitCallOf(url: URL): GitCall | undefined {
  const match = /^\/([^/]+\/[^/]+?)(?:\.git)?\/(info\/refs\?service=)?git-(upload|receive)-pack$/.exec(
    url.pathname + url.search,
  );
  if (!match?.[1]) return undefined;
  const service = match[3] === "upload" ? "upload-pack" : "receive-pack";
  return { repo: match[1], service, advertise: match[2] !== undefined };
}

/** Streams one exchange of git's smart HTTP protocol through the real git. */
export async function serveGit(
  dir: string,
  { service, advertise }: GitCall,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  const protocol = String(request.headers["git-protocol"] ?? "");
  const git = spawn("git", [service, "--stateless-rpc", ...(advertise ? ["--advertise-refs"] : []), dir], {
    env: { ...GIT_ENV, GIT_PROTOCOL: protocol },
    stdio: ["pipe", "pipe", "ignore"],
  });
  response.once("close", () => git.kill());
  response.setHeader(
    "content-type",
    `application/x-git-${service}-${advertise ? "advertisement" : "result"}`,
  );
  if (advertise) {
    const line = `# service=git-${service}\n`;
    response.write(`${(line.length + 4).toString(16).padStart(4, "0")}${line}0000`);
  }
  const body: Readable =
    request.headers["content-encoding"] === "gzip" ? request.pipe(createGunzip()) : request;
  // git may exit before it has read everything; its output says why.
  body.on("error", () => git.kill()).pipe(git.stdin.on("error", () => request.resume()));
  await pipeline(git.stdout, response);
}
