import { generateKeyPairSync } from "node:crypto";
import { SignJWT } from "jose";

export const AUDIENCE = "urn:openshell:extension:middleware:oked-approval";

/** A gateway's signing key. By default its tokens are those of sandbox sb-1's supervisor. */
export function createIssuer() {
  const { publicKey, privateKey } = generateKeyPairSync("ed25519");
  async function bearer(claims: object = {}, header: object = {}) {
    const token = await new SignJWT({
      iss: "openshell-gateway:openshell",
      aud: AUDIENCE,
      exp: Math.floor(Date.now() / 1000) + 900,
      caller_kind: "supervisor",
      sandbox_id: "sb-1",
      ...claims,
    })
      .setProtectedHeader({ alg: "EdDSA", typ: "openshell-ext+jwt", kid: "k1", ...header })
      .sign(privateKey);
    return { authorization: `Bearer ${token}` };
  }
  return { publicKey, bearer };
}
