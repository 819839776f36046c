import { generateKeyPairSync, hash, type KeyObject, randomBytes, randomUUID, sign } from "node:crypto";
import canonicalize from "canonicalize";
import type { Approval, DecideOptions, Decision, Envelope, Json, PublishedKey } from "./types.ts";

const ISSUER = "oked.test";
const CROCKFORD = "0123456789ABCDEFGHJKMNPQRSTVWXYZ";

interface Signer {
  readonly published: PublishedKey;
  readonly privateKey: KeyObject;
}

interface Chain {
  readonly operatorId: string;
  readonly apiKeyId: string;
  seq: number;
  digest: string | null;
}

/** Signs receipts and keeps their chains, with none of the client's code. */
export interface Notary {
  readonly keys: PublishedKey[];
  issue(approval: Approval, decision: Decision, options: DecideOptions): Envelope;
  head(apiKey: string): Envelope;
  rotateKey(): PublishedKey;
}

export const iso = (time: number): string => new Date(time).toISOString();
const digest = (value: unknown): string => `sha256:${hash("sha256", canonicalize(value) ?? "")}`;

export function createNotary(now: () => number): Notary {
  let signer = createSigner();
  const keys = [signer.published];
  const chains = new Map<string, Chain>();

  function chainOf(apiKey: string): Chain {
    const chain = chains.get(apiKey) ?? {
      operatorId: randomUUID(),
      apiKeyId: randomUUID(),
      seq: 0,
      digest: null,
    };
    chains.set(apiKey, chain);
    return chain;
  }

  function common({ operatorId, seq }: Chain): Json {
    const chain = { chain_id: `op_${operatorId}`, operator_id: operatorId, seq };
    return { v: 1, ...chain, issued_at: iso(now()), issuer: ISSUER };
  }

  return {
    keys,

    issue(approval, decision, options) {
      const chain = chainOf(approval.apiKey);
      const kind = options.decider ?? (decision === "timed_out" ? "system" : "human");
      chain.seq++;
      const body = {
        ...common(chain),
        receipt_id: `rcpt_${Array.from(randomBytes(26), (byte) => CROCKFORD[byte % 32]).join("")}`,
        prev_receipt_digest: chain.digest,
        request_id: approval.id,
        subject_type: "tool_call",
        subject_digest: digest(subjectOf(approval, chain)),
        display_digest: digest(shownOf(approval)),
        summary: approval.fields["Title"] ?? null,
        risk_tier: approval.tier ?? "review",
        decision,
        decided_at: iso(options.decidedAt ?? now()),
        decider: deciderOf(kind, decision, chain),
        requester: {
          operator_id: chain.operatorId,
          api_key_id: chain.apiKeyId,
          client: approval.client ?? null,
        },
        same_person: kind === "human",
      };
      options.rewrite?.(body);
      chain.digest = digest(body);
      const receipt = seal(body, options.signer ? createSigner() : signer);
      if (options.signer === "impostor") receipt.kid = signer.published.kid;
      options.tamper?.(receipt);
      return receipt;
    },

    head(apiKey) {
      const chain = chainOf(apiKey);
      return seal({ ...common(chain), type: "chain_head", digest: chain.digest }, signer);
    },

    rotateKey() {
      signer = createSigner();
      keys.push(signer.published);
      return signer.published;
    },
  };
}

function createSigner(): Signer {
  const { publicKey, privateKey } = generateKeyPairSync("ed25519");
  const public_key = publicKey.export({ type: "spki", format: "der" }).subarray(-32).toString("base64url");
  const kid = `test-${randomBytes(4).toString("hex")}`;
  return { privateKey, published: { kid, alg: "Ed25519", public_key, not_before: iso(0), not_after: null } };
}

function seal(body: Json, { published, privateKey }: Signer): Envelope {
  const sig = sign(null, Buffer.from(canonicalize(body) ?? ""), privateKey).toString("base64url");
  return { body, alg: "Ed25519", kid: published.kid, sig };
}

function subjectOf({ id, action, description, nonce, metadata }: Approval, chain: Chain): Json {
  return {
    type: "tool_call",
    operator_id: chain.operatorId,
    request_id: id,
    source: metadata?.["source"] ?? "sdk",
    action,
    description: description ?? null,
    tool_input: metadata?.["tool_input"] ?? null,
    client_nonce: nonce ?? null,
  };
}

function shownOf({ tier, fields }: Approval): Json {
  const names = ["Title", "Target", "Annotation", "Subline", "Body", "Footnote"];
  const shown = Object.fromEntries(names.map((name) => [name.toLowerCase(), fields[name] ?? null]));
  return { classifier_version: "v2", tier: tier ?? "review", ...shown };
}

function deciderOf(kind: string, decision: Decision, { operatorId }: Chain): Json {
  const nobody = { operator_id: null, display_name: null, assurance: "none", channel: null };
  const person = { operator_id: operatorId, display_name: "Ada", assurance: "channel", channel: "telegram" };
  const systemReason = decision === "timed_out" ? "timeout" : "classified_safe";
  return {
    kind,
    ...(kind === "human" ? person : nobody),
    rule_id: kind === "rule" ? randomUUID() : null,
    reason: kind === "system" ? systemReason : null,
  };
}
