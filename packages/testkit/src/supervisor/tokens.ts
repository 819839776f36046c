import { generateKeyPairSync, randomUUID } from "node:crypto";
import { SignJWT } from "jose";

export interface GatewayKey {
  /** For the middleware's `gateway_auth.public_key_file`. */
  readonly publicKeyPem: string;
  /** A supervisor's token, or with no sandbox id the gateway's own. */
  sign(audience: string, sandboxId?: string): Promise<string>;
}

export function createGatewayKey(gatewayId = "openshell"): GatewayKey {
  const { publicKey, privateKey } = generateKeyPairSync("ed25519");
  const issuer = `openshell-gateway:${gatewayId}`;
  const jti = randomUUID();
  return {
    publicKeyPem: publicKey.export({ type: "spki", format: "pem" }).toString(),
    sign(audience, sandboxId) {
      const caller = sandboxId
        ? { caller_kind: "supervisor", sandbox_id: sandboxId, sub: `spiffe://openshell/sandbox/${sandboxId}` }
        : { caller_kind: "gateway", sub: issuer };
      return new SignJWT({ ...caller, iss: issuer, aud: audience, jti })
        .setProtectedHeader({ alg: "EdDSA", typ: "openshell-ext+jwt", kid: gatewayId })
        .setIssuedAt()
        .setExpirationTime("15m")
        .sign(privateKey);
    },
  };
}
