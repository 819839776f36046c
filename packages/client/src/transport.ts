import type { IncomingHttpHeaders } from "node:http";
import type { Agent, Dispatcher } from "undici";
import { ServiceError } from "./errors.ts";

/** The longest wait for a call that is not held. */
const CALL_TIMEOUT_MS = 10_000;

export interface Call {
  readonly path: string;
  readonly headers: Readonly<Record<string, string>>;
  /** With a body the call is a POST, which may raise a card. */
  readonly body?: string;
  readonly maxBytes: number;
  readonly timeoutMs?: number;
  readonly signal?: AbortSignal | undefined;
  readonly onAccepted?: (() => void) | undefined;
}

export interface Transport {
  /** The body of a 2xx reply. Redirects are not followed, and nothing is repeated. */
  send(call: Call): Promise<Buffer>;
  close(): Promise<void>;
}

export function createTransport(service: URL): Transport {
  let agent: Promise<Agent> | undefined;
  let closed = false;
  return {
    async send(call) {
      if (closed) throw new ServiceError("The client is closed.");
      return exchange(await (agent ??= createAgent()), service, call);
    },
    async close() {
      closed = true;
      await (await agent)?.destroy();
    },
  };
}

async function createAgent(): Promise<Agent> {
  const { default: undici } = await import("undici");
  // Each call has one deadline of its own, in place of undici's two of 300 s. On HTTP/1.1 with no cap on
  // connections every held call has a socket to itself, where HTTP/2 would queue short calls behind them.
  return new undici.Agent({ headersTimeout: 0, bodyTimeout: 0, allowH2: false });
}

/** Uses undici's handler interface, since only that tells whether the request had left when a call failed. */
function exchange(agent: Agent, service: URL, call: Call): Promise<Buffer> {
  const { headers, body, signal, maxBytes, timeoutMs = CALL_TIMEOUT_MS } = call;
  const { promise, resolve, reject } = Promise.withResolvers<Buffer>();
  const chunks: Buffer[] = [];
  let size = 0;
  let started: Dispatcher.DispatchController | undefined;
  let failure: ServiceError | undefined;
  let refusal: ServiceError | undefined;

  function fail(what: string): void {
    if (failure) return;
    const mayExist = body !== undefined && started !== undefined;
    failure = refusal ?? new ServiceError(`The call to ${service.origin} ${what}.`, { mayExist });
    reject(failure);
    started?.abort(failure);
  }

  const cancel = (): void => fail("was cancelled");
  const timer = setTimeout(fail, timeoutMs, `had no answer in ${timeoutMs / 1000} s`);
  signal?.addEventListener("abort", cancel);
  if (signal?.aborted) cancel();

  const path = service.pathname.replace(/\/$/, "") + call.path;
  agent.dispatch(
    { origin: service.origin, path, method: body === undefined ? "GET" : "POST", headers, body },
    {
      onRequestStart(controller) {
        if (failure) controller.abort(failure);
        else started = controller;
      },
      onResponseStart(_, status, replyHeaders) {
        if (status < 200) return;
        refusal = refusalOf(service, status, replyHeaders, body !== undefined);
        // A refusal's body may quote the key or the agent, so it is only drained, to keep the connection.
        if (!refusal) call.onAccepted?.();
      },
      onResponseData(_, chunk) {
        size += chunk.length;
        if (size > maxBytes) fail(`brought more than ${maxBytes} bytes`);
        else chunks.push(chunk);
      },
      onResponseEnd: () => (refusal ? reject(refusal) : resolve(Buffer.concat(chunks))),
      onResponseError: (_, error: NodeJS.ErrnoException) => fail(`failed (${error.code ?? error.name})`),
    },
  );

  return promise.finally(() => {
    clearTimeout(timer);
    signal?.removeEventListener("abort", cancel);
  });
}

function refusalOf(
  { origin }: URL,
  status: number,
  headers: IncomingHttpHeaders,
  raisesCard: boolean,
): ServiceError | undefined {
  // OKed's host sets this when it answers in the service's place. A 5xx may follow a crash in mid-call.
  if ("x-railway-fallback" in headers) {
    return new ServiceError(`${origin} is down (its host answered ${status}).`, {
      mayExist: raisesCard && status >= 500,
    });
  }
  if (status < 300) return undefined;
  const turnedAway = status >= 400 && status < 500;
  return new ServiceError(`${origin} answered ${status}${hintFor(status)}.`, {
    status,
    permanent: status < 500 && status !== 408 && status !== 429,
    mayExist: raisesCard && !turnedAway,
  });
}

function hintFor(status: number): string {
  if (status < 400) return ", a redirect, which is not followed: check the service's URL";
  if (status === 401 || status === 403) return ": it does not accept the API key";
  return status === 429 ? ": too many approvals are pending" : "";
}
