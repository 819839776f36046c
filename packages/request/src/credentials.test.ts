import { generateKeyPairSync } from "node:crypto";
import { expect, test } from "vitest";
import { holdsCredential, maskCredentials } from "./index.ts";

// Joined here, so that secret scanners do not take this file for a leak.
const tail = "Ab1".repeat(12);
const prefixes = [
  "ghp_",
  "ghs_",
  "github_pat_",
  "npm_",
  "sk_live_",
  "glpat-",
  "xoxb-1",
  "sk-ant-",
  "sk-",
  "nvapi-",
  "pypi-AgE",
  "hf_",
  "whsec_",
];

test.each([
  ...prefixes.map((prefix) => prefix + tail),
  `AIza${tail.slice(1)}`,
  `AKIA${"A1".repeat(8)}`,
  `eyJ${tail}.eyJ${tail}.${tail}`,
])("finds and masks %s", (token) => {
  expect(holdsCredential(`use ${token}, please`)).toBe(true);
  expect(maskCredentials(`use ${token}, please`)).toBe("use [redacted], please");
});

test("masks a private key, and not the words after it", () => {
  const pem = generateKeyPairSync("ec", { namedCurve: "P-256" }).privateKey.export({
    type: "pkcs8",
    format: "pem",
  });
  expect(holdsCredential(pem.toString())).toBe(true);
  expect(maskCredentials(`${pem.toString()}bye`)).toBe("[redacted]\n-----END PRIVATE KEY-----\nbye");
  expect(maskCredentials("-----BEGIN PRIVATE KEY-----\nrm -rf /")).toContain("rm -rf /");
});

test.each([
  ["https://bot:p@ss@host/x", "https://bot:[redacted]@host/x"],
  ["https://h/f?a=1&sig=abc%3D&author=sam", "https://h/f?a=1&sig=[redacted]&author=sam"],
  ["https://h/f?X-Amz-Signature=abc", "https://h/f?X-Amz-Signature=[redacted]"],
  [`Authorization: Bearer ${tail}`, "Authorization: Bearer [redacted]"],
  ["DB_PASSWORD=hunter22 ./run", "DB_PASSWORD=[redacted] ./run"],
  ['{"api_key": "hunter22"}', '{"api_key": "[redacted]"}'],
])("masks %s", (text, masked) => {
  expect(maskCredentials(text)).toBe(masked);
});

test("a placeholder is a credential, and stays visible", () => {
  const text = "token=openshell:resolve:env:GITHUB_TOKEN";
  expect([holdsCredential(text), maskCredentials(text)]).toEqual([true, text]);
});

test.each([
  `Fixed in ${"a1".repeat(20)}; see https://example.com:8443/@sam and git@github.com:a/b.git`,
  "http://localhost:3000?to=sam@example.com",
  "The task-admin-dashboard-needs-a-new-name, and a Basic understanding_of_tokens. Set ghp_xxx.",
])("leaves ordinary text alone: %s", (text) => {
  expect([holdsCredential(text), maskCredentials(text)]).toEqual([false, text]);
});

test.each([
  `Authorization: Bearer ${tail}`,
  `aws_secret_access_key = ${tail}Ab1/`,
  `https://h/f?sv=1&sig=${tail}`,
  `https://hooks.slack.com/services/T0/B0/${tail}`,
  `https://bot:$${tail}@host`,
])("finds and masks the labelled secret in %s", (text) => {
  expect([holdsCredential(text), maskCredentials(text).includes(tail)]).toEqual([true, false]);
});

test.each(["$GITHUB_TOKEN", "${DB_PASSWORD}", "<password>", "***", "password"])(
  "%s in a URL stands for a password, and is none",
  (word) => expect(holdsCredential(`git clone https://bot:${word}@host/x`)).toBe(false),
);
