import { createPublicKey, type KeyObject } from "node:crypto";
import { createSecureContext } from "node:tls";
import { audienceOf, readText, type Settings } from "../config/index.ts";
import { messageOf, UsageError } from "../errors.ts";
import type { Authenticate } from "../grpc/auth.ts";
import type { GrpcServerOptions } from "../grpc/server.ts";

export function readTls({ tls }: Settings): GrpcServerOptions["tls"] {
  if (!tls) return undefined;
  const pair = {
    cert: readText(tls.cert_file, "tls.cert_file"),
    key: readText(tls.key_file, "tls.key_file"),
  };
  try {
    // An empty file would pass for one that was not given.
    if (!pair.cert || !pair.key) throw new Error("one is empty");
    createSecureContext(pair);
  } catch (error) {
    throw new UsageError(
      `tls.cert_file and tls.key_file are not a PEM certificate and its key (${messageOf(error)}).`,
    );
  }
  return pair;
}

function ed25519Key(pem: string): KeyObject | undefined {
  try {
    const key = createPublicKey(pem);
    return key.asymmetricKeyType === "ed25519" ? key : undefined;
  } catch {
    return undefined;
  }
}

export async function loadAuthenticate(settings: Settings): Promise<Authenticate | undefined> {
  if (!settings.gateway_auth) return undefined;
  const { public_key_file: file, gateway_id: gatewayId } = settings.gateway_auth;
  const publicKey = ed25519Key(readText(file, "gateway_auth.public_key_file"));
  if (!publicKey)
    throw new UsageError(`gateway_auth.public_key_file ${file} is not an Ed25519 public key in PEM.`);
  const { createAuthenticate } = await import("../grpc/auth.ts");
  return createAuthenticate({ publicKey, gatewayId, audience: audienceOf(settings) });
}
