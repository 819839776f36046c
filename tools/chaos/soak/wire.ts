import { type ClientHttp2Session, type ClientHttp2Stream, connect } from "node:http2";
import { type GateRequest, serviceOf } from "@oked-openshell/testkit/supervisor";

const method = serviceOf("SupervisorMiddleware")["EvaluateHttpRequest"] as ReturnType<
  typeof serviceOf
>[string];
const HEADERS = {
  ":method": "POST",
  ":path": method.path,
  "content-type": "application/grpc",
  te: "trailers",
};
const FRAME_HEADER_BYTES = 5;

export function frameOf(request: GateRequest): Buffer {
  const { method: verb = "GET", host = "api.github.com", path, query, headers = {}, body = "" } = request;
  const message = method.requestSerialize({
    phase: "SUPERVISOR_MIDDLEWARE_PHASE_PRE_CREDENTIALS",
    context: { sandboxId: request.sandboxId, sandbox: request.sandboxId },
    target: { scheme: "https", host, port: 443, method: verb, path, query },
    headers: Object.entries(headers).map(([name, value]) => ({ name, value })),
    body: Buffer.from(body),
  });
  const header = Buffer.alloc(FRAME_HEADER_BYTES);
  header.writeUInt32BE(message.length, 1);
  return Buffer.concat([header, message]);
}

/** A bare connection for the unary hook. It is much quicker than grpc-js, and can be made to misbehave. */
export interface Wire {
  /** Gives `allowed`, a reason code, or `failed`. */
  send(frame: Buffer): Promise<string>;
  open(): ClientHttp2Stream;
  readonly session: ClientHttp2Session;
}

export function openWire(port: number): Wire {
  const session = connect(`http://127.0.0.1:${port}`, { maxSessionMemory: 4096 }).on("error", () => {});
  const open = (): ClientHttp2Stream => session.request(HEADERS).on("error", () => {});
  return {
    session,
    open,
    send: (frame) =>
      new Promise((resolve) => {
        const chunks: Buffer[] = [];
        const stream = open().on("data", (chunk: Buffer) => chunks.push(chunk));
        stream.on("close", () => resolve(answerOf(Buffer.concat(chunks)))).end(frame);
      }),
  };
}

function answerOf(frame: Buffer): string {
  if (frame.length === 0) return "failed";
  const reply = method.responseDeserialize(frame.subarray(FRAME_HEADER_BYTES)) as Record<string, string>;
  return reply["decision"] === "DECISION_ALLOW" ? "allowed" : String(reply["reasonCode"]);
}

/** Runs `work` in so many lanes at once, each until it gives false. */
export async function inLanes(lanes: number, work: () => Promise<boolean>): Promise<void> {
  await Promise.all(
    Array.from({ length: lanes }, async () => {
      while (await work());
    }),
  );
}
