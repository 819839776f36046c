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

export function readGatewayKey({ gateway_auth }: Settings): KeyObject | undefined {
  if (!gateway_auth) return undefined;
  const file = gateway_auth.public_key_file;
  const pem = readText(file, "gateway_auth.public_key_file");
  try {
    const key = createPublicKey(pem);
    if (key.asymmetricKeyType === "ed25519") return key;
  } catch {
    // OpenSSL's words would add nothing to ours.
  }
  throw new UsageError(`gateway_auth.public_key_file ${file} is not an Ed25519 public key in PEM.`);
}

export async function loadAuthenticate(settings: Settings): Promise<Authenticate | undefined> {
  const publicKey = readGatewayKey(settings);
  if (!publicKey || !settings.gateway_auth) return undefined;
  const { createAuthenticate } = await import("../grpc/auth.ts");
  const gatewayId = settings.gateway_auth.gateway_id;
  return createAuthenticate({ publicKey, gatewayId, audience: audienceOf(settings) });
}
