import { MAX_BODY_BYTES } from "@oked-openshell/request";
import { formatAddress } from "./address.ts";
import type { Settings } from "./types.ts";

/** We ask OpenShell for as much of a body as we parse. */
export const MAX_PAYLOAD_BYTES = MAX_BODY_BYTES;
/** Time for the call itself, on top of the longest wait inside an evaluation. */
const TIMEOUT_MARGIN_MS = 1000;

/** The audience of the gateway's tokens. */
export function audienceOf({ name, gateway_auth }: Settings): string {
  return gateway_auth?.audience ?? `urn:openshell:extension:middleware:${name}`;
}

/** The entry for gateway.toml that matches a config. Give `port` when the config's is 0. */
export function gatewayBlock(settings: Settings, port = settings.listen.port): string {
  const { name, listen, tls, gateway_auth, approval } = settings;
  const isWildcard = listen.host === "0.0.0.0" || listen.host === "::";
  const address = formatAddress({ host: isWildcard ? "127.0.0.1" : listen.host, port });
  // The gateway sends tokens over https alone, so gateway_auth without tls means a proxy in front.
  const isSecure = tls ?? gateway_auth;
  const timeoutMs = approval.status_check_timeout_ms + TIMEOUT_MARGIN_MS;
  return [
    "[[openshell.supervisor.middleware]]",
    `name = "${name}"`,
    isWildcard && "# For a gateway or sandboxes on other machines, use this machine's name.",
    gateway_auth && !tls && "# Tokens travel over https only: use the address of your TLS proxy.",
    `grpc_endpoint = "${isSecure ? "https" : "http"}://${address}"`,
    isSecure
      ? '# tls_ca_cert_path = "/path/to/ca.pem" # unless the system trusts the certificate'
      : "allow_insecure_transport = true",
    gateway_auth?.audience && `audience = ${JSON.stringify(gateway_auth.audience)}`,
    `max_payload_bytes = ${MAX_PAYLOAD_BYTES}`,
    `timeout = "${timeoutMs % 1000 === 0 ? `${timeoutMs / 1000}s` : `${timeoutMs}ms`}"`,
  ]
    .filter((line) => typeof line === "string")
    .join("\n");
}
