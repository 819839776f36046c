import { type ChainHead, type Decider, type Decision, digest, type Receipt } from "@oked-openshell/client";
import { verifySignedBy, writeBundle } from "@oked-openshell/client";
import { displayDigest } from "../card.ts";
import { messageOf } from "../errors.ts";
import { type Case, outcomeOf, type SettledCase } from "./approvals.ts";
import type { Database } from "./database.ts";
import type { Groups } from "./groups.ts";
import type { Notary } from "./notary.ts";
import type { Search } from "./search.ts";
import { newCode } from "./secrets.ts";

/** An export reads this many receipts at a time, so it holds no lock and little memory. */
const EXPORT_BATCH = 500;

/** Each group's chain of receipts. */
export interface Ledger {
  /** Closes a pending approval and chains its receipt. A second receipt for one approval is an error. */
  settle(open: Case, decision: Decision, decider: Decider, now: number): SettledCase;
  head(group: string): ChainHead;
  /** Why a stored receipt does not prove its stored card and its place in the chain. Null when it does. */
  faultOf(settled: SettledCase): string | null;
  /** The groups' whole chains as a zip, up to their heads at this moment. */
  bundle(groupNames: readonly string[]): {
    readonly receipts: number;
    readonly zip: ReadableStream<Uint8Array>;
  };
}

export function createLedger(database: Database, groups: Groups, notary: Notary, search: Search): Ledger {
  /** The last receipt of a group's chain, of those before `before`. */
  function tipOf(group: string, before = Number.MAX_SAFE_INTEGER): { seq: number; digest: string | null } {
    const sql =
      "SELECT seq, digest FROM receipts WHERE group_name = :group AND seq < :before ORDER BY seq DESC LIMIT 1";
    return database.get(sql, { group, before }) ?? { seq: 0, digest: null };
  }

  function chainOf(group: string): { chain_id: string; operator_id: string } {
    const id = groups.idOf(group);
    return { chain_id: `op_${id}`, operator_id: id };
  }

  function receiptFor(open: Case, decision: Decision, decider: Decider, now: number): Receipt {
    const { id, group, tier, card } = open.approval;
    const chain = chainOf(group);
    const tip = tipOf(group);
    return notary.sign({
      v: 1 as const,
      receipt_id: `rcpt_${newCode(16)}`,
      ...chain,
      seq: tip.seq + 1,
      prev_receipt_digest: tip.digest,
      request_id: id,
      subject_type: "tool_call",
      subject_digest: open.subjectDigest,
      display_digest: displayDigest(tier, card),
      summary: card.title,
      risk_tier: tier,
      decision,
      decided_at: new Date(now).toISOString(),
      decider,
      requester: { operator_id: chain.operator_id, api_key_id: open.keyId, client: open.question.client },
      same_person: false,
    });
  }

  function head(group: string): ChainHead {
    return notary.sign({ v: 1 as const, type: "chain_head" as const, ...chainOf(group), ...tipOf(group) });
  }

  function* lines(chains: readonly { group: string; head: ChainHead }[]): Generator<string> {
    const sql =
      "SELECT envelope FROM receipts WHERE group_name = :group AND seq BETWEEN :from AND :to ORDER BY seq";
    for (const { group, head } of chains) {
      for (let from = 1; from <= head.body.seq; from += EXPORT_BATCH) {
        const to = Math.min(from + EXPORT_BATCH - 1, head.body.seq);
        for (const row of database.all<{ envelope: string }>(sql, { group, from, to })) yield row.envelope;
      }
    }
  }

  return {
    head,

    settle: (open, decision, decider, now) =>
      database.transaction(() => {
        const { n, approval } = open;
        const receipt = receiptFor(open, decision, decider, now);
        const settled = { ...open, receipt, approval: { ...approval, outcome: outcomeOf(receipt) } };
        const { body } = receipt;
        const rows = database.all<{ position: number }>(
          "INSERT INTO receipts VALUES (NULL, :n, :group, :seq, :digest, :envelope) RETURNING position",
          {
            n,
            group: approval.group,
            seq: body.seq,
            digest: digest(body),
            envelope: JSON.stringify(receipt),
          },
        );
        for (const { position } of rows) search.add(position, settled);
        database.run("DELETE FROM pending WHERE n = :n", { n });
        return settled;
      }),

    faultOf({ receipt, approval, subjectDigest }) {
      try {
        const body = verifySignedBy(receipt, notary.keys);
        if (body.request_id !== approval.id || body.subject_digest !== subjectDigest) {
          return "It is for another request.";
        }
        if (body.display_digest !== displayDigest(approval.tier, approval.card)) {
          return "The stored card is not the one that was signed.";
        }
        const isLinked = body.prev_receipt_digest === tipOf(approval.group, body.seq).digest;
        return isLinked ? null : "The receipt before it is missing or has changed.";
      } catch (error) {
        return messageOf(error);
      }
    },

    bundle(groupNames) {
      const chains = groupNames.map((group) => ({ group, head: head(group) }));
      const heads = chains.map((chain) => chain.head);
      return {
        receipts: heads.reduce((sum, { body }) => sum + body.seq, 0),
        zip: writeBundle({ receipts: lines(chains), keys: notary.keys, heads }),
      };
    },
  };
}
