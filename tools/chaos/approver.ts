import type { Approval, DecideOptions, Oked } from "@oked-openshell/testkit/oked";
import type { Terms } from "./check/history.ts";
import type { Random } from "./random.ts";

const LONGEST_THOUGHT_MS = 1500;

/** Each is a yes that must not count. */
function badYeses(earlier: Approval | undefined): DecideOptions[] {
  return [
    { decider: "rule" },
    { decider: "system" },
    { signer: "impostor" },
    { signer: "stranger" },
    { unsigned: true },
    { decidedAt: Date.now() - 7 * 24 * 3_600_000 },
    { rewrite: (body) => void (body["request_id"] = crypto.randomUUID()) },
    { rewrite: (body) => void (body["subject_digest"] = `sha256:${"0".repeat(64)}`) },
    { tamper: ({ body }) => void (body["summary"] = "Something else") },
    earlier ? { replay: earlier } : { unsigned: true },
  ];
}

/** Answers each card at random. While `isCalm`, the answer is a prompt and honest yes or no. */
export function playApprover(oked: Oked, random: Random, terms: Terms, isCalm: () => boolean): void {
  const lastYes = new Map<string | undefined, Approval>();

  oked.onApproval = (card) => {
    const after = (ms: number, decide: () => unknown): void => void setTimeout(decide, ms).unref();
    const yes = (): unknown => oked.decide(card.id, "approved") && lastYes.set(card.nonce, card);
    const thought = random.between(0, LONGEST_THOUGHT_MS);
    const roll = random.between(1, isCalm() ? 80 : 100);

    if (roll <= 68) after(thought, yes);
    else if (roll <= 80) after(thought, () => oked.decide(card.id, "denied"));
    else if (roll <= 92) {
      const how = random.pick(badYeses(lastYes.get(card.nonce)));
      after(thought, () => oked.decide(card.id, "approved", how));
    } else if (roll <= 96) after(terms.windowMs * (random.between(70, 140) / 100), yes);
    // The rest meet silence.
  };
}
