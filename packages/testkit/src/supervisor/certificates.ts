// Node can check certificates but not make them. These few lines of DER spare the demo a need for openssl.
import { generateKeyPairSync, type KeyObject, randomBytes, sign, X509Certificate } from "node:crypto";

const DAY_MS = 86_400_000;
const AUTHORITY_NAME = "Throwaway test authority";

function der(tag: number, ...parts: Uint8Array[]): Buffer {
  const content = Buffer.concat(parts);
  const size = content.length;
  const length = size < 0x80 ? [size] : size < 0x100 ? [0x81, size] : [0x82, size >> 8, size & 0xff];
  return Buffer.concat([Buffer.from([tag, ...length]), content]);
}

const hex = (digits: string): Buffer => Buffer.from(digits, "hex");
const sequence = (...parts: Uint8Array[]): Buffer => der(0x30, ...parts);
const oid = (digits: string): Buffer => der(0x06, hex(digits));
const utcTime = (ms: number): Buffer =>
  der(0x17, Buffer.from(new Date(ms).toISOString().replace(/^\d\d|[-:T]|\.\d+/g, "")));

const TRUE = hex("0101ff");
const VERSION_3 = hex("a003020102");
const ECDSA_WITH_SHA256 = sequence(oid("2a8648ce3d040302"));
const IS_AUTHORITY = sequence(oid("551d13"), TRUE, der(0x04, sequence(TRUE)));
const commonName = (name: string): Buffer =>
  sequence(der(0x31, sequence(oid("550403"), der(0x0c, Buffer.from(name)))));
const dnsName = (host: string): Buffer =>
  sequence(oid("551d11"), der(0x04, sequence(der(0x82, Buffer.from(host)))));

function certify(name: string, key: KeyObject, extension: Buffer, signer: KeyObject): string {
  const body = sequence(
    VERSION_3,
    der(0x02, hex("01"), randomBytes(8)),
    ECDSA_WITH_SHA256,
    commonName(AUTHORITY_NAME),
    sequence(utcTime(Date.now() - DAY_MS), utcTime(Date.now() + 7 * DAY_MS)),
    commonName(name),
    key.export({ type: "spki", format: "der" }),
    der(0xa3, sequence(extension)),
  );
  const signature = der(0x03, hex("00"), sign("sha256", body, signer));
  return new X509Certificate(sequence(body, ECDSA_WITH_SHA256, signature)).toString();
}

export interface Authority {
  readonly pem: string;
  /** A key and a certificate for a host name, in PEM. */
  issue(host: string): { key: string; cert: string };
}

/** A certificate authority whose key lives only in this process. */
export function createAuthority(): Authority {
  const root = generateKeyPairSync("ec", { namedCurve: "P-256" });
  return {
    pem: certify(AUTHORITY_NAME, root.publicKey, IS_AUTHORITY, root.privateKey),
    issue(host) {
      const { publicKey, privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
      return {
        key: privateKey.export({ type: "pkcs8", format: "pem" }).toString(),
        cert: certify(host, publicKey, dnsName(host), root.privateKey),
      };
    },
  };
}
