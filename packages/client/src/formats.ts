import * as z from "zod";

// Members that we do not know are tolerated, since a later service may add some. Parsing drops them, so
// signatures and digests are always taken over the value as it arrived, never over a parsed copy.

const time = z.iso.datetime({ offset: true });
const sha256 = z.string().regex(/^sha256:[0-9a-f]{64}$/);
const textOrNull = z.string().nullable();

export const decisionSchema = z.enum(["approved", "denied", "timed_out"]);

const deciderSchema = z.object({
  /** `human`, `rule` or `system`. */
  kind: z.string(),
  operator_id: textOrNull,
  display_name: textOrNull,
  /** `none`, `channel`, `device_verified` or `passkey`. */
  assurance: z.string(),
  /** `telegram`, `dashboard` or `mobile`; null unless a human decided. */
  channel: textOrNull,
  rule_id: textOrNull,
  /** `timeout` or `classified_safe`, when the system decided. */
  reason: textOrNull,
});

const receiptBodySchema = z.object({
  v: z.literal(1),
  receipt_id: z.string().regex(/^rcpt_[0-9A-Z]{26}$/i),
  chain_id: z.string(),
  seq: z.int().min(1),
  prev_receipt_digest: sha256.nullable(),
  issued_at: time,
  issuer: z.string(),
  operator_id: textOrNull,
  request_id: z.string(),
  subject_type: z.string(),
  subject_digest: sha256,
  display_digest: sha256.nullable(),
  summary: textOrNull,
  risk_tier: textOrNull,
  decision: decisionSchema,
  decided_at: time,
  decider: deciderSchema,
  requester: z.object({ operator_id: textOrNull, api_key_id: textOrNull, client: textOrNull }),
  same_person: z.boolean(),
});

const chainHeadBodySchema = z.object({
  v: z.literal(1),
  type: z.literal("chain_head"),
  chain_id: z.string(),
  operator_id: textOrNull,
  seq: z.int().min(0),
  digest: sha256.nullable(),
  issued_at: time,
  issuer: z.string(),
});

const signed = { alg: z.literal("Ed25519"), kid: z.string(), sig: z.string() };

export const receiptSchema = z.object({ body: receiptBodySchema, ...signed });
export const chainHeadSchema = z.object({ body: chainHeadBodySchema, ...signed });

const receiptKeySchema = z.object({
  kid: z.string(),
  alg: z.literal("Ed25519").default("Ed25519"),
  /** 32 bytes, in unpadded base64url. */
  public_key: z.string().regex(/^[\w-]{43}$/),
  not_before: time.nullable().default(null),
  not_after: time.nullable().default(null),
});

const otherAlgorithmSchema = z.object({ alg: z.string().refine((alg) => alg !== "Ed25519") });

/** `{ keys: [...] }`, as a service publishes it. Keys of other algorithms are left out. */
export const keyListSchema = z.object({
  keys: z.preprocess(
    (keys) =>
      Array.isArray(keys) ? keys.filter((key) => !otherAlgorithmSchema.safeParse(key).success) : keys,
    z.array(receiptKeySchema),
  ),
});

export interface Envelope<Body> {
  readonly body: Body;
  readonly alg: "Ed25519";
  readonly kid: string;
  readonly sig: string;
}

export type Decider = z.infer<typeof deciderSchema>;
export type ReceiptBody = z.infer<typeof receiptBodySchema>;
export type Receipt = Envelope<ReceiptBody>;
export type ChainHeadBody = z.infer<typeof chainHeadBodySchema>;
export type ChainHead = Envelope<ChainHeadBody>;
export type ReceiptKey = z.infer<typeof receiptKeySchema>;

/** The first thing that is wrong with a value, without quoting it. */
export function firstProblem({ issues: [issue] }: z.ZodError): string {
  return issue?.path.length ? `${issue.path.join(".")}: ${issue.message}` : `${issue?.message}`;
}
