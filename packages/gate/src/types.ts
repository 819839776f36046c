import type { ClassifyOptions, Tier } from "@oked-openshell/classifier";
import type { OkedClient } from "@oked-openshell/client";
import type { GithubFacts } from "@oked-openshell/github-facts";
import type { RawRequest } from "@oked-openshell/request";
import type { Store } from "@oked-openshell/retry-state";
import type { RuleSet } from "@oked-openshell/rules";
import type { ReasonCode } from "./reasons.ts";

export interface Sandbox {
  readonly id: string;
  readonly name: string;
}

export interface Evaluation {
  readonly request: RawRequest;
  readonly sandbox: Sandbox;
  /** True once the caller has hung up or its deadline has passed. No yes is spent then. */
  readonly isAbandoned?: () => boolean;
}

export interface Verdict {
  /** Null allows the request. */
  readonly reasonCode: ReasonCode | null;
  /** Sent upstream in place of the agent's body: a merge, with its head commit pinned. */
  readonly body?: Uint8Array | undefined;
  readonly operation: string | null;
  readonly tier: Tier | null;
  readonly requestHash: string | null;
  readonly approvalId: string | null;
  readonly receiptId: string | null;
}

export type LogFields = Readonly<Record<string, string | number | boolean | null | undefined>>;
export type Log = (event: string, fields: LogFields) => void;

export interface GateSettings {
  readonly pendingWindowMs: number;
  readonly grantValidMs: number;
  /** The longest that one evaluation waits, for everything together. */
  readonly statusCheckTimeoutMs: number;
  /** The longest that it waits for GitHub. */
  readonly lookupWaitMs: number;
  readonly maxOpenPerSandbox: number;
  readonly volatileHeaders: readonly string[];
  readonly requireReceipt: boolean;
  readonly acceptRuleApprovals: boolean;
  /** Send the whole masked request with each card, for a service that can show it. */
  readonly sendWholeRequest: boolean;
}

export interface GateOptions {
  readonly settings: GateSettings;
  readonly classifier: Omit<ClassifyOptions, "facts">;
  readonly rules: RuleSet;
  readonly github: GithubFacts;
  readonly store: Store;
  /** The approver group that decides for a sandbox. */
  readonly groupOf: (sandbox: Sandbox) => string;
  readonly clients: ReadonlyMap<string, OkedClient>;
  readonly log: Log;
  readonly now?: () => number;
}

/** No method rejects: a failure is a verdict with the unavailable code. Each verdict is logged once. */
export interface Gate {
  /** Decides a request whose body has ended, or will never be shown (`"unseen"`). */
  evaluate(evaluation: Evaluation): Promise<Verdict>;
  /**
   * Decides before the body has ended, if the rest cannot matter. Give it no bytes when none are
   * declared, `"unseen"` when they are yet to come, or the start of a push. It never replaces a body.
   */
  evaluateEarly(evaluation: Evaluation): Promise<Verdict | undefined>;
  /** Resumes the approvals that were open, and says how many entries the store holds. */
  start(): Promise<number>;
  /** Stops watching approvals and hands them over. The store and the clients stay open. */
  close(): Promise<void>;
}
