import type { OutgoingHttpHeaders, ServerHttp2Stream } from "node:http2";
import { Code, ConnectError } from "@connectrpc/connect";
import { isGone } from "./call.ts";

export const RESPONSE_HEADERS = { ":status": 200, "content-type": "application/grpc+proto" };
export const OK = { "grpc-status": "0" };

/** As in Connect, an error that was not meant for the caller tells it nothing. */
export function statusOf(error: unknown): OutgoingHttpHeaders {
  const { code, rawMessage } =
    error instanceof ConnectError ? error : new ConnectError("internal error", Code.Internal);
  return { "grpc-status": String(code), "grpc-message": encodeURIComponent(rawMessage) };
}

/** Fails a call of which nothing has been read. Node then tells the caller to stop sending. */
export function refuse(stream: ServerHttp2Stream, error: unknown): void {
  if (!isGone(stream)) stream.respond({ ...RESPONSE_HEADERS, ...statusOf(error) }, { endStream: true });
}
