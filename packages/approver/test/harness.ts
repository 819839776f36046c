import { randomUUID } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createOkedClient } from "@oked-openshell/client";
import { signIn } from "@oked-openshell/testkit/browser";
import { onTestFinished } from "vitest";
import { openAdmin, startApprover } from "../src/index.ts";

export const listen = { host: "127.0.0.1", port: 0 };

export function tempFile() {
  const folder = mkdtempSync(join(tmpdir(), "oked-approver-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return join(folder, "approver.db");
}

/** An approver with the real client in front of it. All of it ends with the test. */
export async function setUp({ dataFile = tempFile(), ...options } = {}) {
  const logs = [];
  const log = (event, fields) => logs.push({ event, ...fields });
  const approver = await startApprover({ listen, dataFile, log, ...options });
  const admin = openAdmin({ listen, dataFile });
  const clients = new Map();
  onTestFinished(async () => {
    await Promise.all([...clients.values()].map((client) => client.close()));
    await approver.close();
    admin.close();
  });

  function clientOf(group = "core") {
    if (!clients.has(group)) {
      const apiKey = approver.apiKeyFor(group);
      clients.set(group, createOkedClient({ apiUrl: approver.url, apiKey, client: "test/1.0.0" }));
    }
    return clients.get(group);
  }

  /** Resolves once the card exists. */
  async function ask({ group = "core", fields = {}, ...changes } = {}) {
    const client = clientOf(group);
    const askedAt = Date.now();
    const request = {
      action: "github.pulls.create",
      description: "Open PR 'Fix login' in acme/web",
      tier: "review",
      nonce: "ab",
      marker: randomUUID(),
      metadata: { source: "openshell" },
      fields: { Title: "Open PR 'Fix login'", Target: "acme/web", Sandbox: "demo", ...fields },
      ...changes,
    };
    const accepted = Promise.withResolvers();
    const answer = client.ask(request, { holdMs: 60_000, onAccepted: accepted.resolve });
    answer.catch(accepted.reject);
    await accepted.promise;
    const id = await client.find(request.marker, askedAt);
    const expected = { ...request, source: "openshell", askedAt, acceptRuleApprovals: false };
    const verify = ({ receipt, ...said }, by = client) => by.verify(receipt, { ...expected, ...said });
    return { id, answer, verify, askedAt, marker: request.marker };
  }

  function person(name, groups) {
    admin.addPerson(name, groups);
    return signIn(admin.signInLink(name));
  }

  const api = (path, { key = approver.apiKeyFor("core"), ...init } = {}) =>
    fetch(`${approver.url}/api/v1/${path}`, { headers: { authorization: `Bearer ${key}` }, ...init });

  return {
    approver,
    admin,
    dataFile,
    logs,
    clientOf,
    ask,
    person,
    api,
    owner: () => signIn(approver.signInLink()),
  };
}

export const inMs = (ms) => new Date(Date.now() + ms).toISOString();
