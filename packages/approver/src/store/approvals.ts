import { randomUUID } from "node:crypto";
import { digest, type Receipt, subjectOf, type SubjectParts } from "@oked-openshell/client";
import { cardOf, type Question } from "../card.ts";
import { LIMITS } from "../limits.ts";
import type { Approval, Card, Outcome, SettledApproval, Tier } from "../surface.ts";
import type { Caller } from "./api-keys.ts";
import type { Database } from "./database.ts";
import type { Groups } from "./groups.ts";
import type { Scope } from "./people.ts";

export interface Submission {
  readonly question: Question;
  /** The parts of the subject that only its digest keeps. */
  readonly signed: Pick<SubjectParts, "source" | "nonce" | "toolInput">;
  readonly wholeRequest: string;
  readonly deadline: number;
}

/** An approval with all that is stored about it. `approval` is the part that people see. */
export interface Case {
  /** Its place in the order of asking. */
  readonly n: number;
  readonly approval: Approval;
  readonly question: Question;
  readonly keyId: string;
  readonly subjectDigest: string;
  readonly receipt: Receipt | null;
}

export interface SettledCase extends Case {
  readonly approval: SettledApproval;
  readonly receipt: Receipt;
}

export interface Approvals {
  /** Undefined when the group has too many pending. */
  add(caller: Caller, submission: Submission): Approval | undefined;
  find(id: string): Case | undefined;
  wholeRequest(n: number): string;
  countPending(scope: Scope): number;
  /** Oldest first. */
  pending(scope: Scope, limit?: number): Case[];
  /** Newest first. */
  pendingBefore(group: string, n: number, limit: number): Case[];
  overdue(now: number, limit: number): Case[];
  /** By the time of asking, oldest first. */
  settledSince(group: string, since: number, limit: number): SettledCase[];
  /** A position is a receipt's place in the order of deciding, across all groups. */
  settledAt(position: number): SettledCase | undefined;
  askedAt(n: number): Case | undefined;
  /** The last `n` and the last position. Neither has gaps. */
  latest(): { readonly n: number; readonly position: number };
}

interface Row {
  readonly n: number;
  readonly id: string;
  readonly group_name: string;
  readonly key_id: string;
  readonly tier: Tier;
  readonly subject_digest: string;
  readonly created_at: number;
  readonly deadline: number;
  readonly card: string;
  readonly question: string;
  readonly envelope?: string | null;
}

const ANY = "SELECT a.*, envelope FROM approvals a LEFT JOIN receipts USING (n)";
const SETTLED = "SELECT a.*, envelope FROM approvals a JOIN receipts USING (n)";
const PENDING = "SELECT a.* FROM pending p CROSS JOIN approvals a USING (n)";
const IN_SCOPE = "(:scope IS NULL OR p.group_name IN (SELECT value FROM json_each(:scope)))";

export function outcomeOf({ body }: Receipt): Outcome {
  return {
    decision: body.decision,
    decidedAt: Date.parse(body.decided_at),
    decidedBy: body.decider.display_name,
    channel: body.decider.channel,
    receiptId: body.receipt_id,
  };
}

function caseOf(row: Row): Case {
  const { n, id, tier, deadline } = row;
  const receipt = row.envelope ? (JSON.parse(row.envelope) as Receipt) : null;
  const card = JSON.parse(row.card) as Card;
  const outcome = receipt && outcomeOf(receipt);
  return {
    n,
    approval: { id, group: row.group_name, tier, card, createdAt: row.created_at, deadline, outcome },
    question: JSON.parse(row.question) as Question,
    keyId: row.key_id,
    subjectDigest: row.subject_digest,
    receipt,
  };
}

export function isSettled(found: Case): found is SettledCase {
  return found.receipt !== null;
}

export function createApprovals(database: Database, groups: Groups): Approvals {
  const select: (...query: Parameters<Database["all"]>) => Case[] = (...query) =>
    database.all<Row>(...query).map(caseOf);
  const count = (where: string, values: Record<string, string | null>): number =>
    database.get<{ count: number }>(`SELECT count(*) AS count FROM pending p WHERE ${where}`, values)
      ?.count ?? 0;

  function add({ id: keyId, group }: Caller, submission: Submission): Approval | undefined {
    if (count("group_name = :group", { group }) >= LIMITS.pending) return undefined;
    const { question, signed, wholeRequest, deadline } = submission;
    const [id, card, createdAt] = [randomUUID(), cardOf(question), Date.now()];
    const subject = subjectOf({ ...question, ...signed, operatorId: groups.idOf(group), approvalId: id });
    const shared = { id, group, tier: question.tier, createdAt, deadline };
    const n = approvals.latest().n + 1;
    database.run(
      "INSERT INTO approvals VALUES (:n, :id, :group, :keyId, :tier, :subject, :createdAt, :deadline, :card, :question)",
      {
        ...shared,
        n,
        keyId,
        subject: digest(subject),
        card: JSON.stringify(card),
        question: JSON.stringify(question),
      },
    );
    database.run("INSERT INTO whole_requests VALUES (:n, :wholeRequest)", { n, wholeRequest });
    database.run("INSERT INTO pending VALUES (:n, :group, :deadline)", { n, group, deadline });
    return { ...shared, card, outcome: null };
  }

  const approvals: Approvals = {
    add: (caller, submission) => database.transaction(() => add(caller, submission)),
    find: (id) => select(`${ANY} WHERE id = :id`, { id })[0],
    askedAt: (n) => select(`${ANY} WHERE n = :n`, { n })[0],
    settledAt: (position) => select(`${SETTLED} WHERE position = :position`, { position }).find(isSettled),
    wholeRequest: (n) =>
      database.get<{ text: string }>("SELECT text FROM whole_requests WHERE n = :n", { n })?.text ?? "",
    countPending: (scope) => count(IN_SCOPE, { scope: scope && JSON.stringify(scope) }),
    pending: (scope, limit = -1) =>
      select(`${PENDING} WHERE ${IN_SCOPE} ORDER BY p.n LIMIT :limit`, {
        scope: scope && JSON.stringify(scope),
        limit,
      }),
    pendingBefore: (group, n, limit) =>
      select(`${PENDING} WHERE p.group_name = :group AND p.n < :n ORDER BY p.n DESC LIMIT :limit`, {
        group,
        n,
        limit,
      }),
    overdue: (now, limit) =>
      select(`${PENDING} WHERE p.deadline <= :now ORDER BY p.deadline LIMIT :limit`, { now, limit }),
    settledSince: (group, since, limit) =>
      select(
        `${SETTLED} WHERE a.group_name = :group AND created_at >= :since ORDER BY created_at, a.n LIMIT :limit`,
        { group, since, limit },
      ).filter(isSettled),
    latest: () => ({
      n: 0,
      position: 0,
      ...database.get<object>(
        `SELECT (SELECT coalesce(max(n), 0) FROM approvals) AS n,
                (SELECT coalesce(max(position), 0) FROM receipts) AS position`,
      ),
    }),
  };
  return approvals;
}
