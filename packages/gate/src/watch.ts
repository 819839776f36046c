import { setImmediate } from "node:timers/promises";
import { type Entry, isOpen } from "@oked-openshell/retry-state";
import { type Context, messageOf, record } from "./context.ts";
import { type Draft, prepare, type Subject } from "./draft.ts";
import { type HeldCall, holdCall } from "./held-call.ts";
import { type Asked, isWaiting } from "./outcome.ts";
import { type Finding, identify } from "./status-check.ts";
import { within } from "./time.ts";

const FIRST_BACKOFF_MS = 250;
const LONGEST_BACKOFF_MS = 4000;
/** A call that broke may still be on its way to the service, so its card is not called absent sooner. */
const IN_FLIGHT_MS = 2000;
/** The same for a call that another process made, since nothing shows that it has even ended. */
const ADOPTED_IN_FLIGHT_MS = 5000;
/** The id only matters early for logs and restarts, and the marker serves those too. */
const EARLY_ID_TRIES = 3;
/** A held call can die in silence, so its status is also read this often in the time that a yes stays good. */
const CHECKS_PER_GRANT = 5;

export interface WatchServices {
  readonly checkStatus: (entry: Asked) => Promise<Finding>;
  readonly pollIntervalMs: () => number;
}

/** Sees one approval through: lookups, the card, the held call, and polling once that call is lost. */
export class Watch {
  readonly done: Promise<void>;
  readonly #context: Context;
  readonly #services: WatchServices;
  readonly #stop = new AbortController();
  #alarm = Promise.withResolvers<void>();
  #subject: Subject | undefined;
  #draft: Draft | undefined;
  #call: HeldCall | undefined;
  /** By then any call has landed. The wall clock has no say, since a step would cut the wait short. */
  #landedAt = performance.now() + ADOPTED_IN_FLIGHT_MS;
  #backoffs = 0;
  #sendAt = 0;
  #idTries = 0;
  #checkedAt = 0;
  #isOver = false;
  #isFailing = false;

  constructor(context: Context, services: WatchServices, entry: Entry) {
    this.#context = context;
    this.#services = services;
    this.done = this.#run(entry);
  }

  /** While there is one, the answer will come by itself, so a retry need not ask for it. */
  get call(): HeldCall | undefined {
    return this.#call;
  }

  /** Its last step threw, as when the disk is full, so the store cannot tell of the trouble. */
  get isFailing(): boolean {
    return this.#isFailing;
  }

  /** Gives the watch the request, which it needs if no card exists. */
  offer(subject: Subject): void {
    if (this.#subject) return;
    this.#subject = subject;
    this.#alarm.resolve();
  }

  stop(): void {
    this.#isOver = true;
    this.#stop.abort();
    this.#alarm.resolve();
  }

  async #run({ key, marker, requestHash }: Entry): Promise<void> {
    const { store, log } = this.#context;
    // The agent's reply goes out first.
    await setImmediate();
    while (!this.#isOver) {
      this.#alarm = Promise.withResolvers();
      let pauseMs: number | undefined;
      try {
        const entry = await store.get(key);
        if (entry?.marker === marker && isOpen(entry)) pauseMs = await this.#advance(entry);
        this.#isFailing = false;
      } catch (error) {
        this.#isFailing = true;
        log("approval_error", { requestHash, error: messageOf(error) });
        pauseMs = this.#backoff();
      }
      if (pauseMs === undefined) this.#isOver = true;
      else if (pauseMs > 0) await within(pauseMs, this.#alarm.promise);
    }
    await this.#call?.ended.catch(() => undefined);
  }

  /** Does the next thing, and says how long to pause after it. Undefined ends the watch. */
  async #advance(entry: Entry): Promise<number | undefined> {
    if (!isWaiting(entry)) return this.#call ? LONGEST_BACKOFF_MS : this.#ask(entry);
    if (this.#call) return this.#whileHolding(entry, this.#call);
    return entry.owner === this.#context.owner ? this.#poll(entry) : undefined;
  }

  async #ask(entry: Entry): Promise<number | undefined> {
    const context = this.#context;
    // After a restart the request is gone. The agent's next try brings it again.
    if (!this.#subject) return undefined;
    if (performance.now() < this.#sendAt) return this.#sendAt - performance.now();

    this.#draft ??= await prepare(context, entry, this.#subject);
    if (!this.#draft) return void (await record(context, entry, { type: "cleared" }));
    if (this.#stop.signal.aborted) return undefined;

    const { question, request } = this.#draft();
    const asked = await record(context, entry, { type: "asking", question, owner: context.owner });
    if (!isWaiting(asked)) return 0;

    this.#sendAt = performance.now() + this.#backoff();
    this.#call = holdCall(context, asked, request, {
      signal: this.#stop.signal,
      isWatched: () => !this.#isOver,
      onAccepted: () => {
        this.#checkedAt = performance.now();
        this.#subject = this.#draft = undefined;
        this.#alarm.resolve();
      },
    });
    void this.#call.ended
      .catch((error: unknown) =>
        context.log("approval_error", { requestHash: entry.requestHash, error: messageOf(error) }),
      )
      .finally(() => {
        this.#call = undefined;
        this.#landedAt = performance.now() + IN_FLIGHT_MS;
        this.#alarm.resolve();
      });
    return question.deadline - context.now();
  }

  async #whileHolding(entry: Asked, call: HeldCall): Promise<number> {
    const context = this.#context;
    const untilDeadline = entry.question.deadline - context.now();
    if (untilDeadline <= 0)
      return (await this.#services.checkStatus(entry)) === "decided" ? 0 : this.#backoff();
    if (!call.isAccepted() || call.isAnswered()) return untilDeadline;

    if (!entry.isRaised || entry.troubleSince !== null)
      await record(context, entry, { type: "reached", approvalId: null });
    if (entry.approvalId === null && this.#idTries++ < EARLY_ID_TRIES) {
      const how = { signal: this.#stop.signal, pendingOnly: true };
      const approvalId = await identify(context, entry, how).catch(() => undefined);
      return approvalId ? 0 : Math.min(this.#backoff(), entry.question.deadline - context.now());
    }

    const periodMs = Math.max(entry.grantMs / CHECKS_PER_GRANT, this.#services.pollIntervalMs());
    const untilCheck = this.#checkedAt + periodMs - performance.now();
    if (untilCheck > 0) return Math.min(untilCheck, untilDeadline);
    await this.#services.checkStatus(entry);
    this.#checkedAt = performance.now();
    return 0;
  }

  async #poll(entry: Asked): Promise<number> {
    const { askedAt } = entry.question;
    const hasLanded = performance.now() >= this.#landedAt;
    const finding = await this.#services.checkStatus(entry);
    if (finding === "decided") return 0;
    if (finding === "unreachable") return Math.max(this.#backoff(), this.#services.pollIntervalMs());
    if (finding === "pending" || !hasLanded) return this.#services.pollIntervalMs();
    await record(this.#context, entry, { type: "not_raised", askedAt });
    return 0;
  }

  #backoff(): number {
    return Math.min(FIRST_BACKOFF_MS * 2 ** this.#backoffs++, LONGEST_BACKOFF_MS);
  }
}
