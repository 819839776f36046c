import type { KeyObject } from "node:crypto";
import { Code, ConnectError } from "@connectrpc/connect";
import { errors, jwtVerify } from "jose";
import { LRUCache } from "lru-cache";
import { LIMITS } from "../limits.ts";

export type Caller =
  | { readonly kind: "gateway" }
  | { readonly kind: "supervisor"; readonly sandboxId: string };

/** Answers at once for a token that it has verified before. Rejects with UNAUTHENTICATED. */
export type Authenticate = (authorization: string | undefined) => Caller | Promise<Caller>;

export interface AuthOptions {
  readonly publicKey: KeyObject;
  readonly gatewayId: string;
  readonly audience: string;
}

/** Each connection's token, and the one that it is about to rotate to. */
const CACHED_TOKENS = 2 * LIMITS.connections;

function unauthenticated(reason: string): ConnectError {
  return new ConnectError(reason, Code.Unauthenticated);
}

/** Our own words, because jose's may quote the token's header. */
function reasonOf(error: unknown): string {
  if (error instanceof errors.JWTExpired) return "the token has expired";
  if (error instanceof errors.JWTClaimValidationFailed)
    return `the token's ${error.claim} is wrong or missing`;
  if (error instanceof errors.JWSSignatureVerificationFailed) return "the token is signed by another key";
  return "the token is not a JWT signed with EdDSA";
}

/** Checks the gateway's tokens. It does not check which RPC or sandbox the caller then asks about. */
export function createAuthenticate({ publicKey, gatewayId, audience }: AuthOptions): Authenticate {
  const verified = new LRUCache<string, { caller: Caller; expiresAt: number }>({ max: CACHED_TOKENS });

  async function verify(authorization: string): Promise<Caller> {
    const token = /^Bearer +(\S+)$/i.exec(authorization)?.[1];
    if (!token) throw unauthenticated("the call has no bearer token");
    const { payload } = await jwtVerify(token, publicKey, {
      algorithms: ["EdDSA"],
      typ: "openshell-ext+jwt",
      issuer: `openshell-gateway:${gatewayId}`,
      audience,
      requiredClaims: ["exp"],
    }).catch((error: unknown) => {
      throw unauthenticated(reasonOf(error));
    });

    const { caller_kind: kind, sandbox_id: sandboxId, exp = 0 } = payload;
    let caller: Caller;
    if (kind === "gateway") caller = { kind };
    else if (kind !== "supervisor") throw unauthenticated("the token's caller_kind is wrong or missing");
    else if (typeof sandboxId === "string" && sandboxId !== "") caller = { kind, sandboxId };
    else throw unauthenticated("the token's sandbox_id is wrong or missing");
    verified.set(authorization, { caller, expiresAt: exp * 1000 });
    return caller;
  }

  return (authorization = "") => {
    const known = verified.get(authorization);
    return known && Date.now() < known.expiresAt ? known.caller : verify(authorization);
  };
}
