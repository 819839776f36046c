import { createHash } from "node:crypto";
import type { IncomingHttpHeaders, IncomingMessage, ServerResponse } from "node:http";
import { GithubError, found } from "./errors.ts";
import type { GraphqlRequest } from "./graphql.ts";
import { type Access, type Answer, answerRest } from "./rest.ts";
import type { Site } from "./site.ts";
import { gitCallOf, serveGit } from "./smart-http.ts";

/** A request that reached the stand-in. */
export interface SeenRequest {
  /** `Date.now()` when its head arrived. */
  readonly at: number;
  readonly method: string;
  readonly host: string;
  /** As sent, without the query. */
  readonly path: string;
  readonly query: string;
  readonly headers: IncomingHttpHeaders;
  /** Empty for git and for uploads, which are streamed. */
  body: string;
  /** It asked for a change, whether or not it got one. GraphQL queries, fetches and git's probe do not. */
  write: boolean;
  /** Null until it is answered, and for a dropped call. */
  status: number | null;
}

export function describeRequest({ method = "GET", url = "/", headers }: IncomingMessage): SeenRequest {
  const [path = "", ...query] = url.split("?");
  const isPushProbe = path.endsWith("/git-receive-pack") && headers["content-length"] === "4";
  const write = !/^(GET|HEAD)$/.test(method) && !/\/(graphql|git-upload-pack)$/.test(path) && !isPushProbe;
  const host = headers.host ?? "";
  return {
    at: Date.now(),
    method,
    host,
    path,
    query: query.join("?"),
    headers,
    body: "",
    write,
    status: null,
  };
}

export function send(response: ServerResponse, { status, headers, json }: Answer): void {
  response.writeHead(status, { "content-type": "application/json; charset=utf-8", ...headers });
  response.end(status === 204 ? undefined : JSON.stringify(json));
}

function parseBody(text: string): unknown {
  try {
    return JSON.parse(text || "{}");
  } catch {
    throw new GithubError(400, "Problems parsing JSON");
  }
}

/** The three hosts share no path, so the path alone says which one is meant. */
export async function serve(
  site: Site,
  access: Access,
  seen: SeenRequest,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  const origin = seen.host.endsWith("github.com") ? "https://api.github.com" : `http://${seen.host}`;
  const url = new URL(origin + request.url);
  const gitCall = gitCallOf(url);
  if (gitCall) {
    if (gitCall.service === "receive-pack" && !access.write)
      throw new GithubError(403, "Write access not granted");
    return serveGit(found(site.byName(gitCall.repo)).git.dir, gitCall, request, response);
  }

  const hash = createHash("sha256");
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of request as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (url.pathname.endsWith("/assets")) hash.update(chunk);
    else chunks.push(chunk);
  }
  seen.body = Buffer.concat(chunks).toString();
  const body = parseBody(seen.body);

  if (url.pathname === "/graphql") {
    // The schema takes a moment to load, which tests that use only REST should not pay.
    const { answerGraphql } = await import("./graphql.ts");
    const { json, isMutation } = await answerGraphql(site, body as GraphqlRequest, access);
    seen.write = isMutation;
    return send(response, { status: 200, json });
  }
  const upload = { size, sha256: hash.digest("hex") };
  send(response, answerRest(site, { method: seen.method, url, origin, access, body, upload }));
}
