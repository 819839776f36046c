import { createPublicKey, verify } from "node:crypto";
import { ed25519 } from "@noble/curves/ed25519.js";
import { bytesToNumberLE, numberToBytesLE } from "@noble/curves/utils.js";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { createSignatureCheck } from "./ed25519.ts";

const { secretKey, publicKey } = ed25519.keygen(new Uint8Array(32).fill(7));
const check = createSignatureCheck(publicKey);

test("agrees with noble's own check and with OpenSSL, on good signatures and on any flipped bit", async () => {
  const x = Buffer.from(publicKey).toString("base64url");
  const key = createPublicKey({ format: "jwk", key: { kty: "OKP", crv: "Ed25519", x } });
  const property = fc.property(fc.uint8Array(), fc.option(fc.nat(511), { freq: 3 }), (message, flipped) => {
    const signature = ed25519.sign(message, secretKey);
    if (flipped !== null) signature[flipped >> 3] ^= 1 << (flipped & 7);
    const verdicts = [
      check(signature, message),
      ed25519.verify(signature, message, publicKey, { zip215: false }),
      verify(null, message, key, signature),
    ];
    expect(verdicts).toEqual(Array(3).fill(flipped === null));
  });
  await fc.assert(property, { seed: 1, numRuns: 150 });
});

test("refuses a signature whose scalar is not reduced", () => {
  const message = Buffer.from("yes");
  const signature = ed25519.sign(message, secretKey);
  signature.set(numberToBytesLE(bytesToNumberLE(signature.subarray(32)) + ed25519.Point.Fn.ORDER, 32), 32);
  expect(check(signature, message)).toBe(false);
});

test("refuses a key under which one signature would fit every message", () => {
  const identity = ed25519.Point.ZERO.toBytes();
  expect(createSignatureCheck(identity)(Buffer.concat([identity], 64), Buffer.from("yes"))).toBe(false);
});
