import type { IncomingHttpHeaders, ServerHttp2Stream } from "node:http2";
import { Code, ConnectError } from "@connectrpc/connect";
import type { Log } from "@oked-openshell/gate";
import type { Budget, Lease } from "../budget.ts";
import type { Limits } from "../limits.ts";
import type { Authenticate, Caller } from "./auth.ts";
import { isGone, openCall } from "./call.ts";
import { createConnectPath } from "./connect-path.ts";
import type { Connection } from "../connections.ts";
import { CALL_BYTES, noRoom } from "./frames.ts";
import type { Handlers } from "./handlers.ts";
import { type Rpc, RPCS } from "./rpcs.ts";
import { createShortPaths, isPlainGrpc } from "./short-path.ts";
import { refuse } from "./status.ts";

export interface DispatchOptions {
  readonly handlers: Handlers;
  /** Without it, every caller is trusted. */
  readonly authenticate?: Authenticate | undefined;
  readonly memory: Budget;
  readonly limits: Limits;
  readonly log: Log;
  readonly draining: AbortSignal;
}

interface Arrival {
  readonly stream: ServerHttp2Stream;
  readonly headers: IncomingHttpHeaders;
  readonly connection: Connection;
  readonly rpc: Rpc;
  readonly lease: Lease;
}

const UNIT_MS: Readonly<Record<string, number>> = { H: 3.6e6, M: 6e4, S: 1e3, m: 1, u: 1e-3, n: 1e-6 };

/** NaN for a malformed header. */
function timeoutOf({ "grpc-timeout": header }: IncomingHttpHeaders): number | undefined {
  if (header === undefined) return undefined;
  const [, count, unit = ""] = /^(\d{1,8})(.)$/.exec(String(header)) ?? [];
  return Number(count) * (UNIT_MS[unit] ?? NaN);
}

function ignore(): void {}

/** Node keeps a closed stream until a full collection, and through its listeners the whole request. */
function dropListeners(this: ServerHttp2Stream): void {
  this.removeAllListeners().on("error", ignore);
}

/** Takes each new stream through the limits and authentication, and only then chooses its path. */
export function createDispatch(
  options: DispatchOptions,
): (stream: ServerHttp2Stream, headers: IncomingHttpHeaders, connection: Connection) => void {
  const { handlers, authenticate, memory, limits, log, draining } = options;
  const shortPaths = createShortPaths(handlers);
  const connectPath = createConnectPath(handlers, { readMaxBytes: limits.messageBytes, draining });

  function logged(rpc: Rpc, error: ConnectError): ConnectError {
    log("call_refused", { rpc: rpc.method.name, status: Code[error.code], error: error.rawMessage });
    return error;
  }

  function admit({ stream, headers, connection, rpc, lease }: Arrival, caller?: Caller): void {
    if (isGone(stream)) return;
    if (caller && rpc.callers !== "anyone" && !rpc.callers.includes(caller.kind)) {
      const error = new ConnectError(`a ${caller.kind} may not call this`, Code.PermissionDenied);
      return refuse(stream, logged(rpc, error));
    }
    if (rpc.callers !== "anyone") connection.markUsed();

    const timeoutMs = timeoutOf(headers);
    const call = openCall(stream, {
      lease,
      timeoutMs,
      stallMs: limits.stallMs,
      maxMessageBytes: rpc.carriesRequests ? limits.messageBytes : limits.controlMessageBytes,
      assertSandbox(id) {
        if (caller === undefined || (caller.kind === "supervisor" && caller.sandboxId === id)) return;
        throw logged(rpc, new ConnectError("the token is another sandbox's", Code.PermissionDenied));
      },
    });
    const shortPath = isPlainGrpc(headers) && !Number.isNaN(timeoutMs) && shortPaths.get(rpc.method);
    void (shortPath ? shortPath(call) : connectPath(call, headers));
  }

  return (stream, headers, connection) => {
    // A reset is an error event, and `close` follows it.
    stream.on("error", ignore).on("close", dropListeners);
    const rpc = RPCS.get(headers[":path"] ?? "");
    if (!rpc) return refuse(stream, new ConnectError("no such RPC", Code.Unimplemented));

    // Calls that need no token share one allowance, however many connections they come on.
    const lease = memory.lease(rpc.callers === "anyone" ? null : connection);
    if (!lease.growTo(CALL_BYTES)) return refuse(stream, logged(rpc, noRoom()));
    stream.on("close", lease.release);

    const arrival = { stream, headers, connection, rpc, lease };
    const caller = rpc.callers === "anyone" ? undefined : authenticate?.(headers.authorization);
    if (!(caller instanceof Promise)) return admit(arrival, caller);
    caller.then(
      (verified) => admit(arrival, verified),
      (error: unknown) => refuse(stream, logged(rpc, ConnectError.from(error))),
    );
  };
}
