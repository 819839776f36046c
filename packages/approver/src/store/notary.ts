import { randomBytes } from "node:crypto";
import { type Envelope, publicKeyOf, type ReceiptKey, signEnvelope } from "@oked-openshell/client";
import type { Database } from "./database.ts";
import { newCode } from "./secrets.ts";

const ISSUER = "oked-openshell";

interface Stamp {
  readonly issued_at: string;
  readonly issuer: string;
}

export interface Notary {
  /** As they are published. */
  readonly keys: readonly ReceiptKey[];
  /** Dates a body, names us as its issuer, and signs it. */
  sign<Body>(body: Body): Envelope<Body & Stamp>;
}

interface KeyRow {
  readonly kid: string;
  readonly seed: Uint8Array;
  readonly public_key: string;
  readonly not_before: string;
}

function createKey(database: Database): KeyRow {
  const seed = randomBytes(32);
  const key = {
    kid: `self-hosted-${newCode(5).toLowerCase()}`,
    seed,
    public_key: publicKeyOf(seed),
    not_before: new Date().toISOString(),
  };
  database.run("INSERT INTO signing_keys VALUES (:kid, :seed, :public_key, :not_before)", key);
  return key;
}

export function createNotary(database: Database): Notary {
  const key = database.transaction(
    () => database.get<KeyRow>("SELECT * FROM signing_keys") ?? createKey(database),
  );
  const { kid, public_key, not_before } = key;
  return {
    keys: [{ kid, alg: "Ed25519", public_key, not_before, not_after: null }],
    sign(body) {
      // If the clock steps back, a receipt must still fall within its key's window.
      const issued_at = new Date(Math.max(Date.now(), Date.parse(not_before))).toISOString();
      return signEnvelope({ ...body, issued_at, issuer: ISSUER }, key);
    },
  };
}
