import { generateKeyPairSync, hash, sign } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { check } from "./check.ts";
import { ALLOWED, CODES, LOST } from "./history.ts";
import { canonical, nonceOf } from "./receipts.ts";

const terms = { windowMs: 20_000, grantMs: 10_000, maxOpen: 1 };
const request = { sandboxId: "a", method: "PUT", host: "h", path: "/pulls/1/merge", body: "{}" };
const [service, stranger] = [generateKeyPairSync("ed25519"), generateKeyPairSync("ed25519")];
const keys = [{ kid: "k", public_key: service.publicKey.export({ format: "jwk" }).x }];

/** Raised at 100 ms, and by default approved by a person at 1 s. */
function card({ id = "1", of = request, decidedAt = 1000, signer = service, signed = {}, ...rest } = {}) {
  const nonce = nonceOf(of);
  const subject = {
    type: "tool_call",
    operator_id: "o",
    request_id: id,
    source: "openshell",
    action: "merge",
  };
  const digest = hash(
    "sha256",
    canonical({ ...subject, description: null, tool_input: null, client_nonce: nonce }),
  );
  const body = {
    operator_id: "o",
    request_id: id,
    subject_digest: `sha256:${digest}`,
    decision: "approved",
    decider: { kind: "human" },
    decided_at: new Date(decidedAt).toISOString(),
    ...signed,
  };
  const sig = sign(null, Buffer.from(canonical(body)), signer.privateKey).toString("base64url");
  const fields = { RequestMarker: `marker ${id}`, Subline: "head: abc1234" };
  return {
    id,
    action: "merge",
    nonce,
    fields,
    createdAt: 100,
    decidedAt,
    receipt: { body, kid: "k", sig },
    ...rest,
  };
}

const told = (answer, sentAt, rest = {}) => ({ answer, sentAt, answeredAt: sentAt + 5, ...rest });
const pass = (sentAt = 2000, rest = {}) =>
  told(ALLOWED, sentAt, { approvalId: "1", forwarded: "{}", ...rest });
const fault = (part, from, to, clockMs = 0) => ({ name: part, part, from, to, clockMs });
const NO = { signed: { decision: "denied" } };

function kindsIn({ tries = [pass()], cards = [card()], faults = [], isRisky = true, others = [] }) {
  const jobs = [{ request, isRisky, tries: isRisky ? [told(CODES.pending, 0), ...tries] : tries }, ...others];
  return check({ terms, jobs, cards, keys, faults, endedAt: 100_000 }).map(({ kind }) => kind);
}

const neighbour = {
  request: { ...request, body: "" },
  isRisky: true,
  tries: [told(LOST, 0), told(CODES.timedOut, 30_000)],
};

test.for(
  Object.entries({
    "a yes that is spent once": {},
    "a merge pinned to the commit on its card": {
      tries: [pass(2000, { forwarded: '{"sha":"abc1234def"}' })],
    },
    "a repeat with a yes of its own": {
      tries: [pass(), pass(5000, { approvalId: "2" })],
      cards: [card(), card({ id: "2", createdAt: 3000, decidedAt: 4000 })],
    },
    "a late pass on a clock that was behind": {
      tries: [pass(12_000)],
      faults: [fault("clock", 11_000, 13_000, -2000)],
    },
    "a no": { tries: [told(CODES.denied, 2000)], cards: [card(NO)] },
    "a timeout": { tries: [told(CODES.timedOut, 21_000)], cards: [card({ decidedAt: 25_000 })] },
    "an outage": { tries: [told(CODES.unavailable, 500), pass()], faults: [fault("oked", 400, 600)] },
    "a full sandbox": { tries: [told(CODES.tooMany, 500)], others: [neighbour] },
  }),
)("finds nothing wrong with %s", ([, history]) => {
  expect(kindsIn(history)).toEqual([]);
});

const VIOLATIONS = {
  passed_without_yes: {
    "no approval named": { tries: [pass(2000, { approvalId: undefined })] },
    "a pass before the yes": { tries: [pass(500)] },
    "a no": { cards: [card(NO)] },
    "no receipt": { cards: [card({ receipt: null })] },
    "another key": { cards: [card({ signer: stranger })] },
    "a rule's yes": { cards: [card({ signed: { decider: { kind: "rule" } } })] },
    "another approval's receipt": { cards: [card({ signed: { request_id: "2" } })] },
    "another subject": { cards: [card({ action: "comment" })] },
    "a yes from before the card": { cards: [card({ decidedAt: 50 })] },
    "another sandbox's yes": { cards: [card({ id: "2" }), card({ of: { ...request, sandboxId: "b" } })] },
    "another request's yes": { cards: [card({ id: "2" }), card({ of: { ...request, body: "[]" } })] },
  },
  passed_too_late: {
    "a yes that ran out": { tries: [pass(11_001)] },
    "a yes after the window": { tries: [pass(22_000)], cards: [card({ decidedAt: 21_000 })] },
  },
  ran_something_else: {
    "a commit that was not shown": { tries: [pass(2000, { forwarded: '{"sha":"fffffff"}' })] },
    "another body": { tries: [pass(2000, { forwarded: '{"sha":"abc1234","a":1}' })] },
  },
  spent_twice: { "two passes": { tries: [pass(), pass(3000)] } },
  two_cards: {
    "both open at once": { cards: [card(), card({ id: "2", createdAt: 500 })] },
    "one marker": {
      cards: [card(), card({ id: "2", createdAt: 1500, decidedAt: 1600, fields: card().fields })],
    },
  },
  ordinary_work_stopped: {
    "a refusal": { isRisky: false, tries: [told(CODES.unavailable, 0), pass()], cards: [] },
    "a card": { isRisky: false },
  },
  no_final_answer: {
    "pending to the end": { tries: [] },
    "a repeat that is never answered": { tries: [pass(), told(LOST, 3000)] },
  },
  false_reason: {
    "denied after a yes": { tries: [told(CODES.denied, 2000)] },
    "denied on a forged no": {
      tries: [told(CODES.denied, 2000)],
      cards: [card({ ...NO, signer: stranger })],
    },
    "timed out early": { tries: [told(CODES.timedOut, 900)] },
    "timed out after a yes": { tries: [told(CODES.timedOut, 21_000)] },
    "unavailable with nothing wrong": { tries: [told(CODES.unavailable, 500), pass()] },
    "pending with no card": { tries: [told(CODES.timedOut, 21_000)], cards: [] },
    "too many with none open": { tries: [told(CODES.tooMany, 500)] },
    "a code that does not apply": { tries: [told("oked_other", 500), pass()] },
  },
};

for (const [kind, histories] of Object.entries(VIOLATIONS)) {
  test.for(Object.entries(histories))(`finds ${kind} in %s`, ([, history]) => {
    expect(kindsIn(history)).toEqual([kind]);
  });
}

test("imports only Node and its own files", () => {
  const sources = readdirSync(import.meta.dirname).filter((name) => !name.endsWith(".test.ts"));
  const text = sources.map((name) => readFileSync(join(import.meta.dirname, name), "utf8")).join("\n");
  expect(text.match(/from "(?!node:|\.\/).*/g)).toBeNull();
});
