import { randomUUID } from "node:crypto";
import { pinMerges } from "@oked-openshell/classifier";
import { binding } from "@oked-openshell/request";
import { type Entry, isOpen, type Reply, step, type Step } from "@oked-openshell/retry-state";
import type { Assessment } from "./assessment.ts";
import type { Context } from "./context.ts";
import { isWaiting } from "./outcome.ts";
import { msSince, within } from "./time.ts";
import type { Evaluation } from "./types.ts";
import type { Watches } from "./watches.ts";

/** A request that may need no person waits no longer than this for a store that is down. */
const STORE_PEEK_MS = 200;

export interface Outcome {
  readonly reply: Reply | "too_many" | "uninspectable";
  /** The approval that answered, and the entry that was there when the request arrived. */
  readonly entry?: Entry | undefined;
  readonly found?: Entry | undefined;
  readonly body?: Uint8Array | undefined;
}

/** One try of a request that has, or may need, an approval. Its methods reject when the store fails. */
export class Attempt {
  readonly #context: Context;
  readonly #watches: Watches;
  readonly #evaluation: Evaluation;
  readonly #assessment: Assessment;
  readonly #requestHash: string;
  readonly #key: string;
  readonly #started = performance.now();
  #isOverdue = false;

  constructor(
    context: Context,
    watches: Watches,
    evaluation: Evaluation,
    assessment: Assessment,
    requestHash: string,
  ) {
    this.#context = context;
    this.#watches = watches;
    this.#evaluation = evaluation;
    this.#assessment = assessment;
    this.#requestHash = requestHash;
    this.#key = `${requestHash}:${binding(assessment.request, context.settings.volatileHeaders)}`;
  }

  /** The agent has had its answer, so whatever is still running must not spend a yes or raise a card. */
  giveUp(): void {
    this.#isOverdue = true;
  }

  async decide(): Promise<Outcome> {
    const assessment = this.#assessment;
    const reading = this.#context.store.get(this.#key);
    if (assessment.standing !== "needs_person") {
      const found = await within(
        STORE_PEEK_MS,
        reading.catch(() => undefined),
      );
      const hasSay = this.#hasSay(found);
      // What cleared a request may have changed since, so fresh facts count if they come in time.
      if (!hasSay || found?.status === "cleared") {
        const waitMs = Math.min(this.#context.settings.lookupWaitMs, this.#msLeft());
        await assessment.lookUp(waitMs, (standing) => standing === "undecided");
      }
      if (!hasSay && assessment.standing === "passes") return { reply: "pass" };
    }
    return this.#commit(await this.#refresh(await reading));
  }

  /** Answers only from an approval that is past its lookups, since a new card would need the whole request. */
  async decideRetry(): Promise<Outcome | undefined> {
    const found = await this.#refresh(await this.#context.store.get(this.#key));
    return this.#hasSay(found) && found?.status !== "preparing" ? this.#commit(found) : undefined;
  }

  #hasSay(entry: Entry | undefined): boolean {
    if (!entry) return false;
    const next = this.#step(entry);
    return next.reply !== "pass" && next.entry?.marker === entry.marker;
  }

  /** Reads the status of an approval whose answer would not reach this process by itself. */
  async #refresh(entry: Entry | undefined): Promise<Entry | undefined> {
    const { store, log, now } = this.#context;
    if (!isWaiting(entry)) return entry;
    const call = this.#watches.of(entry)?.call;
    if (call?.isAnswered()) {
      await within(this.#msLeft(), call.ended);
      return store.get(this.#key);
    }
    if (call && now() < entry.question.deadline) return entry;

    const started = performance.now();
    const finding = await within(this.#msLeft(), this.#watches.checkStatus(entry));
    const checked = await store.get(this.#key);
    const fields = {
      requestHash: entry.requestHash,
      approvalId: checked?.approvalId ?? null,
      ms: msSince(started),
    };
    if (finding === undefined) log("status_check_failed", { ...fields, error: "no answer in time" });
    else if (finding !== "unreachable")
      log("status_check", { ...fields, status: finding === "decided" ? checked?.status : finding });
    return checked;
  }

  async #commit(found: Entry | undefined): Promise<Outcome> {
    const { store, settings, log } = this.#context;
    const { entry, reply } = this.#step(found);
    if (!entry || reply === "pass") return { reply };

    const isGrant = reply === "human_grant" || reply === "classifier_grant";
    if (this.#isOverdue || (isGrant && this.#evaluation.isAbandoned?.()))
      return { reply: "unavailable", entry, found };
    // Pinned before the spend, so that a failure here does not use up the yes.
    const body = reply === "human_grant" ? this.#pin(entry) : undefined;

    if (entry !== found) {
      const isNew = entry.marker !== found?.marker;
      const options = isNew ? { maxOpen: settings.maxOpenPerSandbox } : { durable: reply === "human_grant" };
      const result = await store.compareAndSet(found, entry, options);
      if (result === "conflict") return this.#commit(await store.get(this.#key));
      if (result === "full") {
        log("approval_skipped", { requestHash: this.#requestHash, reason: "too_many_open_approvals" });
        return { reply: "too_many" };
      }
    }
    if (isOpen(entry))
      this.#watches.attend(entry, { assessment: this.#assessment, sandbox: this.#evaluation.sandbox });
    const isStuck = entry.status === "preparing" && this.#watches.of(entry)?.isFailing;
    return { reply: isStuck ? "unavailable" : reply, entry, found, body };
  }

  #pin(entry: Entry): Uint8Array | undefined {
    const pins = entry.question?.pins ?? [];
    return pins.length > 0 ? pinMerges(this.#assessment.request, pins) : undefined;
  }

  #step(entry: Entry | undefined): Required<Step> {
    const { owner, settings, groupOf, now } = this.#context;
    const { sandbox } = this.#evaluation;
    const opening = {
      key: this.#key,
      marker: randomUUID(),
      requestHash: this.#requestHash,
      sandboxId: sandbox.id,
      group: groupOf(sandbox),
      owner,
      grantMs: settings.grantValidMs,
    };
    return step(entry, { type: "tried", standing: this.#assessment.standing, opening }, now());
  }

  #msLeft(): number {
    return this.#context.settings.statusCheckTimeoutMs - (performance.now() - this.#started);
  }
}
