import { ed25519 } from "@noble/curves/ed25519.js";
import { bytesToNumberLE, numberToBytesLE } from "@noble/curves/utils.js";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { checkSignature } from "./envelope.ts";

const { secretKey, publicKey } = ed25519.keygen(new Uint8Array(32).fill(7));
const YES = Buffer.from("yes");

const checking =
  (signature, message, key = publicKey) =>
  () =>
    checkSignature({ signature, message }, { public_key: Buffer.from(key).toString("base64url") });

test("accepts a good signature, and none with a flipped bit", async () => {
  const property = fc.property(fc.uint8Array(), fc.nat(511), (message, flipped) => {
    const signature = ed25519.sign(message, secretKey);
    expect(checking(signature, message)).not.toThrow();
    signature[flipped >> 3] ^= 1 << (flipped & 7);
    expect(checking(signature, message)).toThrow(/signature/);
  });
  await fc.assert(property, { seed: 1, numRuns: 100 });
});

test("refuses a signature whose scalar is not reduced", () => {
  const signature = ed25519.sign(YES, secretKey);
  signature.set(numberToBytesLE(bytesToNumberLE(signature.subarray(32)) + ed25519.Point.Fn.ORDER, 32), 32);
  expect(checking(signature, YES)).toThrow(/signature/);
});

test("refuses a key under which one signature would fit every message", () => {
  const identity = ed25519.Point.ZERO.toBytes();
  expect(checking(Buffer.concat([identity], 64), YES, identity)).toThrow(/signature/);
});
