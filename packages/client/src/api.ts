import * as z from "zod";
import { ServiceError } from "./errors.ts";
import { decisionSchema, keyListSchema, type ReceiptKey } from "./formats.ts";
import type { Call, Transport } from "./transport.ts";
import type { OkedClient, OkedClientOptions } from "./types.ts";

/** The field in which an approval's marker travels. */
export const MARKER_FIELD = "RequestMarker";
export const HISTORY_PAGE_ROWS = 200;

/** A receipt is about 1 KiB. */
const MAX_REPLY_BYTES = 256 * 1024;
/** A listed approval brings all its fields, a few KiB. */
const MAX_LIST_BYTES = 64 * 1024 * 1024;

const answerSchema = z.object({
  approval_id: z.string().nullish(),
  decision: z.preprocess((word) => (word === "timeout" ? "timed_out" : word), decisionSchema),
  receipt: z.unknown().optional(),
});
const decidedSchema = z.object({ body: z.object({ decision: decisionSchema }) });

// Other programs' approvals share these lists, and their fields may be anything.
const rowSchema = z.object({
  id: z.string(),
  fields: z
    .object({ [MARKER_FIELD]: z.string().optional() })
    .nullish()
    .catch(null),
});
const pendingSchema = z.array(rowSchema);
const historySchema = z.array(
  rowSchema.extend({ createdAt: z.string().transform(Date.parse).pipe(z.number()) }),
);

/** One function for each endpoint. */
export interface Api extends Pick<OkedClient, "ask" | "status"> {
  pending(signal?: AbortSignal): Promise<z.infer<typeof pendingSchema>>;
  history(since: number, signal?: AbortSignal): Promise<z.infer<typeof historySchema>>;
  keys(): Promise<ReceiptKey[]>;
}

export function createApi(transport: Transport, { apiKey, client }: OkedClientOptions): Api {
  const anonymous = { accept: "application/json", "user-agent": client };
  const headers = { ...anonymous, authorization: `Bearer ${apiKey}` };

  async function read<T>(schema: z.ZodType<T>, call: Call): Promise<{ value: T; json: unknown }> {
    const bytes = await transport.send(call);
    try {
      const json: unknown = JSON.parse(bytes.toString());
      return { value: schema.parse(json), json };
    } catch {
      const message = `The approval service's reply to ${call.path} is not the JSON that it should be.`;
      throw new ServiceError(message, { mayExist: call.body !== undefined });
    }
  }

  async function list<T>(schema: z.ZodType<T>, path: string, signal?: AbortSignal): Promise<T> {
    return (await read(schema, { path, headers, maxBytes: MAX_LIST_BYTES, signal })).value;
  }

  return {
    async ask(
      { action, description, tier, fields, nonce, marker, metadata },
      { holdMs, signal, onAccepted },
    ) {
      const marked = { ...fields, [MARKER_FIELD]: marker };
      const request = { action, description, tier, fields: marked, nonce, client, metadata };
      const { value } = await read(answerSchema, {
        path: "/api/v1/approve",
        headers: { ...headers, "content-type": "application/json" },
        body: JSON.stringify(request, wellFormed),
        maxBytes: MAX_REPLY_BYTES,
        timeoutMs: holdMs,
        signal,
        onAccepted,
      });
      return {
        approvalId: value.approval_id ?? null,
        decision: value.decision,
        receipt: value.receipt ?? null,
      };
    },

    async status(approvalId, { signal } = {}) {
      const path = `/api/v1/receipts/${encodeURIComponent(approvalId.toWellFormed())}`;
      try {
        const { value, json } = await read(decidedSchema, {
          path,
          headers,
          maxBytes: MAX_REPLY_BYTES,
          signal,
        });
        return { approvalId, decision: value.body.decision, receipt: json };
      } catch (error) {
        if (error instanceof ServiceError && error.status === 404) return undefined;
        throw error;
      }
    },

    pending: (signal) => list(pendingSchema, "/api/v1/pending", signal),

    history(since, signal) {
      const query = new URLSearchParams({
        since: new Date(since).toISOString(),
        limit: `${HISTORY_PAGE_ROWS}`,
      });
      return list(historySchema, `/api/v1/history?${query.toString()}`, signal);
    },

    async keys() {
      const call = {
        path: "/.well-known/oked-receipt-keys.json",
        headers: anonymous,
        maxBytes: MAX_REPLY_BYTES,
      };
      return (await read(keyListSchema, call)).value.keys;
    },
  };
}

/** A service would refuse a lone surrogate, or store and sign something else in its place. */
function wellFormed(_key: string, value: unknown): unknown {
  return typeof value === "string" ? value.toWellFormed() : value;
}
