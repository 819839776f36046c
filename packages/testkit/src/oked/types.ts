export type Decision = "approved" | "denied" | "timed_out";
export type Json = Record<string, unknown>;

export interface Envelope {
  body: Json;
  alg: string;
  kid: string;
  sig: string;
}

export interface PublishedKey {
  kid: string;
  alg: "Ed25519";
  public_key: string;
  not_before: string | null;
  not_after: string | null;
}

/** The body of `POST /api/v1/approve`. */
export interface ApprovalBody {
  readonly action: string;
  readonly description?: string;
  readonly tier?: string;
  readonly fields?: Readonly<Record<string, string>>;
  readonly nonce?: string;
  readonly client?: string;
  readonly metadata?: Json;
}

export interface Approval extends ApprovalBody {
  readonly id: string;
  readonly apiKey: string;
  readonly fields: Readonly<Record<string, string>>;
  readonly createdAt: number;
  /** These three are set at the decision. */
  decision?: Decision;
  decidedAt?: number;
  receipt?: Envelope | null;
}

export interface DecideOptions {
  /** By default a human, or the system for a timeout. */
  readonly decider?: "human" | "rule" | "system";
  /** The signed time, in epoch milliseconds. */
  readonly decidedAt?: number;
  /** Changes the body before it is signed: the signature is good, and the receipt says something else. */
  readonly rewrite?: (body: Json) => void;
  /** Changes the envelope after it is signed. */
  readonly tamper?: (receipt: Envelope) => void;
  /** Signs with a key that is not published, under the service's key id or under one of its own. */
  readonly signer?: "impostor" | "stranger";
  /** Answers with this earlier approval's id and receipt. */
  readonly replay?: Approval;
  /** Answers with no receipt. */
  readonly unsigned?: boolean;
}

export type Endpoint = "approve" | "pending" | "history" | "receipt" | "head" | "keys" | "health" | "sdk";

export interface Fault {
  /** How many calls meet it. By default all do, until `heal`. */
  readonly times?: number;
  /** Waits first. With nothing else set, the call is then served. */
  readonly delayMs?: number;
  /** Answers with this status, and with `headers` and `body` if they are given. */
  readonly status?: number;
  readonly headers?: Readonly<Record<string, string>>;
  readonly body?: string;
  /** Cuts the connection. */
  readonly drop?: boolean;
  /** Sends nothing, not even headers. `approve` raises its card, and answers at the decision. */
  readonly withholdHeaders?: boolean;
  /** `approve` raises its card before it meets `status` or `drop`. */
  readonly afterCreating?: boolean;
}

export interface OkedOptions {
  readonly port?: number;
  /** The keys that are accepted, each with its own approvals and chain. By default, one. */
  readonly apiKeys?: readonly string[];
  /** The service's clock, for the times that it records and signs. */
  readonly now?: () => number;
  /** Real milliseconds until an approval times out: 600,000 by default. */
  readonly windowMs?: number;
  /** Between whitespace heartbeats: 25,000 by default. */
  readonly heartbeatMs?: number;
  /** The most rows in the pending list, newest first: 200 by default. */
  readonly pendingListCap?: number;
  /** The most rows in a page of history: 200 by default. */
  readonly historyPageCap?: number;
  /** With this many pending under one key, `approve` answers 429. */
  readonly maxPending?: number;
  /** Called for each new approval. A decision that it returns is made at once. */
  readonly onApproval?: ((approval: Approval) => Decision | void) | undefined;
}

export interface Oked {
  readonly url: string;
  /** The first of `apiKeys`. */
  readonly apiKey: string;
  /** Every approval ever raised, oldest first. */
  readonly approvals: readonly Approval[];
  /** The published keys. Change one's window to end it. */
  readonly keys: PublishedKey[];
  /** How many calls each endpoint has had. */
  readonly calls: Readonly<Record<Endpoint, number>>;
  onApproval: OkedOptions["onApproval"];
  pending(): Approval[];
  /** The oldest approval that `nextApproval` has not yet returned, waiting for it if need be. */
  nextApproval(timeoutMs?: number): Promise<Approval>;
  /** False if it was decided already: the first decision wins. It works while the service is stopped. */
  decide(id: string, decision: Decision, options?: DecideOptions): boolean;
  /** The signed head of a key's chain. */
  head(apiKey?: string): Envelope;
  /** Signs with a new published key from now on. The old one stays listed. */
  rotateKey(): PublishedKey;
  /** Replaces the endpoint's fault. */
  fail(endpoint: Endpoint, fault: Fault): void;
  /** Ends one endpoint's fault, or all of them. */
  heal(endpoint?: Endpoint): void;
  /** Cuts every held call. The approvals stay open. */
  dropHeldCalls(): void;
  /** Refuses connections, keeping all state, until `restart` listens on the same port. */
  stop(): Promise<void>;
  restart(): Promise<void>;
  close(): Promise<void>;
}
