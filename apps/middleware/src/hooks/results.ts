import { create, type MessageInitShape } from "@bufbuild/protobuf";
import type { Verdict } from "@oked-openshell/gate";
import {
  type HttpRequestHookResult,
  HttpRequestHookResultSchema,
  type MiddlewareDiagnostics,
  MiddlewareDiagnosticsSchema,
} from "../gen/openshell/middleware/v1/http_hooks_pb.ts";
import { metadataOf } from "./verdicts.ts";

type Result = HttpRequestHookResult;

function result(init: NonNullable<MessageInitShape<typeof HttpRequestHookResultSchema>["result"]>): Result {
  return create(HttpRequestHookResultSchema, { result: init });
}

function diagnosticsOf(verdict: Verdict): MiddlewareDiagnostics {
  const diagnostics = create(MiddlewareDiagnosticsSchema);
  diagnostics.reasonCode = verdict.reasonCode ?? "";
  diagnostics.metadata = metadataOf(verdict);
  return diagnostics;
}

export function deny(verdict: Verdict): Result {
  return result({ case: "deny", value: { diagnostics: diagnosticsOf(verdict) } });
}

/** The answer to a preflight when we need no body. */
export function decideOnHead(verdict: Verdict): Result {
  if (verdict.reasonCode !== null) return deny(verdict);
  const decision = { case: "continueWithoutBody", value: {} } as const;
  return result({ case: "preflightResult", value: { decision, diagnostics: diagnosticsOf(verdict) } });
}

export function askForWholeBody(maxBytes: number): Result {
  const mode = { case: "wholeBody", value: { maxBodyBytes: BigInt(maxBytes) } } as const;
  return result({ case: "preflightResult", value: { decision: { case: "inspect", value: { mode } } } });
}

export function askForChunks(): Result {
  const mode = { case: "duplex", value: {} } as const;
  return result({ case: "preflightResult", value: { decision: { case: "inspect", value: { mode } } } });
}

export function allowWholeBody(verdict: Verdict): Result {
  const body = verdict.body
    ? ({ case: "replacement", value: verdict.body } as const)
    : ({ case: "unchanged", value: {} } as const);
  return result({ case: "wholeBodyResult", value: { body, diagnostics: diagnosticsOf(verdict) } });
}

export function outputStart(size: number | undefined): Result {
  return result({ case: "outputStart", value: size === undefined ? {} : { outputBodyBytes: BigInt(size) } });
}

export function outputChunk(data: Uint8Array): Result {
  return result({ case: "outputChunk", value: { data } });
}

export function finish(verdict: Verdict): Result {
  return result({ case: "finish", value: { diagnostics: diagnosticsOf(verdict) } });
}
