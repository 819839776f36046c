import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { type ClientHttp2Session, connect } from "node:http2";
import { join } from "node:path";
import type { MethodDefinition } from "@grpc/proto-loader";
import { ROOT } from "../bench.ts";
import type { Head } from "../references/baseline-gate.ts";
import { loadServices } from "../references/protocol.ts";
import { MIB, type Request } from "../requests.ts";

type Method = MethodDefinition<object, object>;

const { unary, streaming } = loadServices(join(ROOT, "proto"));
const UNARY = unary["EvaluateHttpRequest"] as Method;
const HOOK = streaming["EvaluateHttpRequestHook"] as Method;
const PREFIX_BYTES = 5;

export const SANDBOX_ID = "sb-0";

/** All that the supervisor sends on one stream. */
export interface Call {
  readonly method: Method;
  readonly bytes: Buffer;
}

/** Where calls go. */
export interface Endpoint {
  readonly url: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly ca?: string;
}

export interface Reply {
  /** "allow", or the reason code. */
  readonly verdict: string;
  readonly bytes: number;
}

interface Result {
  readonly decision?: number;
  readonly reasonCode?: string;
  readonly preflightResult?: { readonly continueWithoutBody?: object };
  readonly wholeBodyResult?: { readonly unchanged?: object };
}

export function plainEndpoint(port: number): Endpoint {
  return { url: `http://127.0.0.1:${port}`, headers: { "content-type": "application/grpc", te: "trailers" } };
}

export function headOf({ method, url }: Request, sandboxId: string): Head {
  const { hostname: host, pathname: path, search } = new URL(url);
  const target = { scheme: "https", host, port: 443, method, path, query: search.slice(1) };
  const context = { requestId: randomUUID(), sandboxId, sandbox: `agent-${sandboxId}` };
  return { context, target };
}

function callOf(method: Method, messages: readonly object[]): Call {
  const frames = messages.flatMap((message) => {
    const bytes = method.requestSerialize(message);
    const prefix = Buffer.alloc(PREFIX_BYTES);
    prefix.writeUInt32BE(bytes.length, 1);
    return [prefix, bytes];
  });
  return { method, bytes: Buffer.concat(frames) };
}

const ENVELOPE = { phase: 1, middlewareName: "oked-approval" };

function headersOf({ headers }: Request): object[] {
  return Object.entries(headers).map(([name, value]) => ({ name, value }));
}

export function unaryCall(request: Request, sandboxId = SANDBOX_ID): Call {
  const { body } = request;
  return callOf(UNARY, [{ ...ENVELOPE, ...headOf(request, sandboxId), headers: headersOf(request), body }]);
}

/** h2load cannot wait for an answer in mid-stream, so the body follows the preflight unasked. */
export function hookCall(request: Request): Call {
  const { context, target } = headOf(request, SANDBOX_ID);
  const headers = headersOf(request);
  const preflight = {
    ...ENVELOPE,
    context,
    request: { target, headers },
    permittedBodyModes: [1, 2],
    limits: { maxChunkBytes: 65_536, maxWholeBodyBytes: 4 * MIB },
    declaredBodyBytes: request.body.length,
  };
  const rest = request.body.length > 0 ? [{ begin: { headers } }, { wholeBody: { data: request.body } }] : [];
  return callOf(HOOK, [{ preflight }, ...rest]);
}

export function dial({ url, ca }: Endpoint): ClientHttp2Session {
  return connect(url, ca ? { ca, servername: "localhost" } : {});
}

function verdictOf(method: Method, frames: Buffer): string {
  let last = frames;
  while (last.length > PREFIX_BYTES + last.readUInt32BE(1))
    last = last.subarray(PREFIX_BYTES + last.readUInt32BE(1));
  const result: Result = method.responseDeserialize(last.subarray(PREFIX_BYTES));
  const isAllowed =
    result.decision === 1 || result.preflightResult?.continueWithoutBody || result.wholeBodyResult?.unchanged;
  return isAllowed ? "allow" : (result.reasonCode ?? JSON.stringify(result));
}

/** Makes one call and decodes its reply. Rejects unless the gRPC status is OK. */
export async function send(session: ClientHttp2Session, endpoint: Endpoint, call: Call): Promise<Reply> {
  const stream = session.request({ ":method": "POST", ":path": call.method.path, ...endpoint.headers });
  const chunks: Buffer[] = [];
  let status: unknown;
  await new Promise((resolve, reject) => {
    stream.on("trailers", (trailers) => (status = trailers["grpc-status"]));
    stream.on("data", (chunk: Buffer) => chunks.push(chunk));
    stream.on("end", resolve).on("error", reject).end(call.bytes);
  });
  assert.equal(status, "0", "The gRPC status is not OK.");
  const frames = Buffer.concat(chunks);
  return { verdict: verdictOf(call.method, frames), bytes: frames.length };
}
