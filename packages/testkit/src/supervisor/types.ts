import type { GatewayKey } from "./tokens.ts";

/** EvaluateHttpRequest, and the HttpHooks stream that follows it from OpenShell 0.1.9. */
export const GENERATIONS = ["unary", "streaming"] as const;
export type Generation = (typeof GENERATIONS)[number];

/** What gateway.toml would say of the middleware. */
export interface Registration {
  /** `unary` plays a release that knows nothing of the streaming hook. By default, `streaming`. */
  readonly generation?: Generation;
  readonly name?: string;
  /** 2,000 by default, as in the example gateway block. */
  readonly timeoutMs?: number;
  readonly maxPayloadBytes?: number;
  /** Dials with TLS, and expects a certificate for `localhost` from this authority. */
  readonly caPem?: string;
  /** Signs a token for each call. */
  readonly gatewayKey?: GatewayKey;
}

export interface Header {
  readonly name: string;
  readonly value: string;
}

export interface Target {
  readonly scheme: string;
  readonly host: string;
  readonly port: number;
  readonly method: string;
  readonly path: string;
  readonly query: string;
}

export type Chunks = Iterable<Uint8Array> | AsyncIterable<Uint8Array>;

/** A request as the middleware may see it. */
export interface Inbound {
  readonly sandboxId: string;
  readonly sandbox: string;
  readonly target: Target;
  readonly headers: readonly Header[];
  /** Undefined for a chunked body. */
  readonly declaredBytes: number | undefined;
  readonly body: Chunks;
  /** Known once the body has been read. */
  trailers(): Header[];
  /** The route gathers the middleware's output before any of it goes upstream. */
  readonly buffered?: boolean;
  /** The agent has gone. */
  readonly signal?: AbortSignal;
}

export interface Mutation {
  readonly write?: Header & { readonly onExisting: string };
  readonly remove?: { readonly name: string };
}

export interface Diagnostics {
  readonly reason: string;
  readonly reasonCode: string;
  readonly findings: readonly object[];
  readonly metadata: Readonly<Record<string, string>>;
}

/** A request that may go upstream. Reading a streamed body can still end in a `Refusal`. */
export interface Admitted {
  readonly mutations: readonly Mutation[];
  /** Undefined for a chunked body. */
  readonly length: number | undefined;
  readonly body: Chunks;
  /** Complete once the body has been read. */
  readonly metadata: Readonly<Record<string, string>>;
}

/** The terms that negotiation settled. */
export interface Terms {
  readonly name: string;
  readonly timeoutMs: number;
  readonly maxPayloadBytes: number;
}

/** Rejects with a `Refusal`. */
export type Inspect = (inbound: Inbound) => Promise<Admitted>;
