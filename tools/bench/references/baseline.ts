// The baseline: the preview's gate, served by grpc-js. Usage: baseline PROTO_FOLDER STATE_FILE OKED_URL
import { type handleBidiStreamingCall, type handleUnaryCall, Server, ServerCredentials } from "@grpc/grpc-js";
import { createGate, type Head, log } from "./baseline-gate.ts";
import { loadServices } from "./protocol.ts";

interface HookEvent {
  readonly preflight?: Pick<Head, "context"> & { request: Pick<Head, "target">; declaredBodyBytes?: number };
  readonly wholeBody?: { readonly data: Buffer };
}

const MIB = 1024 * 1024;
const NO_BODY = Buffer.alloc(0);
const [protoFolder = "", stateFile = "", okedUrl = ""] = process.argv.slice(2);
const evaluate = createGate(stateFile, okedUrl);

const evaluateHttpRequest: handleUnaryCall<Head & { body: Buffer }, object> = ({ request }, reply) => {
  const { reasonCode, metadata } = evaluate(request, request.body);
  reply(null, { decision: reasonCode ? 2 : 1, reasonCode, metadata });
};

const evaluateHttpRequestHook: handleBidiStreamingCall<HookEvent, object> = (call) => {
  let head: Head;
  function conclude(body: Buffer, kind: string, allow: object): void {
    const diagnostics = evaluate(head, body);
    call.write(diagnostics.reasonCode ? { deny: { diagnostics } } : { [kind]: { ...allow, diagnostics } });
    call.end();
  }
  call.on("data", ({ preflight, wholeBody }: HookEvent) => {
    if (wholeBody) conclude(wholeBody.data, "wholeBodyResult", { unchanged: {} });
    if (!preflight) return;
    head = { context: preflight.context, target: preflight.request.target };
    if (preflight.declaredBodyBytes === 0) conclude(NO_BODY, "preflightResult", { continueWithoutBody: {} });
    else call.write({ preflightResult: { inspect: { wholeBody: { maxBodyBytes: 4 * MIB } } } });
  });
};

const { unary, streaming } = loadServices(protoFolder);
const server = new Server({ "grpc.max_receive_message_length": 5 * MIB });
server.addService(unary, { evaluateHttpRequest });
server.addService(streaming, { evaluateHttpRequestHook });
server.bindAsync("127.0.0.1:0", ServerCredentials.createInsecure(), (error, port) => {
  if (error) throw error;
  log("start", { port });
});
