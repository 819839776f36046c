import { canonicalize, type CanonicalRequest, requestHash } from "@oked-openshell/request";
import { Assessment } from "./assessment.ts";
import { Attempt, type Outcome } from "./attempt.ts";
import { createContext, messageOf } from "./context.ts";
import { msSince, within } from "./time.ts";
import type { Evaluation, Gate, GateOptions, Verdict } from "./types.ts";
import { conclude } from "./verdict.ts";
import { createWatches } from "./watches.ts";

/** What the store gets on top of the status check. The sum must stay below the gateway's timeout. */
const STORE_GRACE_MS = 500;

const PASS: Outcome = { reply: "pass" };
const UNINSPECTABLE: Outcome = { reply: "uninspectable" };
const UNAVAILABLE: Outcome = { reply: "unavailable" };

type Decide<T> = (evaluation: Evaluation, assessment: Assessment, hash: string | undefined) => T | Promise<T>;

/** Only a git fetch passes with its body unseen, so no other head is worth classifying. */
function awaitsBody({ body, route, hasPlaceholder }: CanonicalRequest): boolean {
  return body === "unseen" && route.protocol !== "git" && !hasPlaceholder;
}

/**
 * Makes the gate. It trusts its caller for the sandbox's identity, and never waits for a person.
 *
 * @example
 * const gate = createGate(options);
 * await gate.start();
 * const { reasonCode, body } = await gate.evaluate({ request, sandbox: { id: "sb-1", name: "demo" } });
 */
export function createGate(options: GateOptions): Gate {
  const context = createContext(options);
  const { settings, github, log } = context;
  const watches = createWatches(context);

  const decide: Decide<Outcome> = (evaluation, assessment, hash) => {
    if (assessment.request.hasPlaceholder) return UNINSPECTABLE;
    if (assessment.standing === "passes" && !assessment.restsOnFacts) return PASS;
    if (hash === undefined || !evaluation.sandbox.id) return decideUnbound(assessment);
    const attempt = new Attempt(context, watches, evaluation, assessment, hash);
    return inTime(attempt, attempt.decide());
  };

  const decideEarly: Decide<Outcome | undefined> = (evaluation, assessment, hash) => {
    const { body, hasPlaceholder } = assessment.request;
    if (hasPlaceholder) return UNINSPECTABLE;
    // A merge may need its body replaced, even an empty one.
    if (body instanceof Uint8Array)
      return assessment.merges ? undefined : decide(evaluation, assessment, hash);
    if (body === "unseen") {
      const onlyReads = assessment.ruling.effects.every((effect) => effect.kind === "read");
      return onlyReads && assessment.standing === "passes" ? PASS : undefined;
    }
    if (hash === undefined || !evaluation.sandbox.id) return undefined;
    const attempt = new Attempt(context, watches, evaluation, assessment, hash);
    return inTime(attempt, attempt.decideRetry());
  };

  /** No yes can be bound to this request, so it passes on its own merits or not at all. */
  async function decideUnbound(assessment: Assessment): Promise<Outcome> {
    const waitMs = Math.min(settings.lookupWaitMs, settings.statusCheckTimeoutMs);
    await assessment.lookUp(waitMs, (standing) => standing === "undecided");
    return assessment.standing === "passes" ? PASS : UNINSPECTABLE;
  }

  async function inTime<T>(attempt: Attempt, deciding: Promise<T>): Promise<T | Outcome> {
    try {
      const decided = await within(
        settings.statusCheckTimeoutMs + STORE_GRACE_MS,
        deciding.then((value) => ({ value })),
      );
      if (decided) return decided.value;
      attempt.giveUp();
      throw new Error("the store did not answer in time");
    } catch (error) {
      log("store_error", { op: "evaluate", error: messageOf(error) });
      return UNAVAILABLE;
    }
  }

  function run(evaluation: Evaluation, how: Decide<Outcome>): Promise<Verdict>;
  function run(evaluation: Evaluation, how: Decide<Outcome | undefined>): Promise<Verdict | undefined>;
  async function run(evaluation: Evaluation, how: Decide<Outcome | undefined>): Promise<Verdict | undefined> {
    const { sandbox } = evaluation;
    const started = performance.now();
    let assessment: Assessment | undefined;
    let hash: string | undefined;
    let outcome: Outcome | undefined;
    try {
      const request = canonicalize(evaluation.request, context.classifier);
      if (how === decideEarly && awaitsBody(request)) return undefined;
      hash = requestHash(request, sandbox.id);
      assessment = new Assessment(context, request);
      const deciding = how(evaluation, assessment, hash);
      outcome = deciding instanceof Promise ? await deciding : deciding;
    } catch (error) {
      log("evaluate_error", {
        requestHash: hash ?? null,
        error: messageOf(error),
        latencyMs: msSince(started),
      });
      outcome = UNAVAILABLE;
    }
    if (!outcome) return undefined;

    const ruling = assessment?.ruling;
    const verdict = conclude(context, { sandbox, started, ruling, requestHash: hash }, outcome);
    if (ruling && verdict.reasonCode === null) {
      for (const { changesRepository, scope } of ruling.effects)
        if (changesRepository) github.forget(scope.repo ?? null);
    }
    return verdict;
  }

  return {
    evaluate: (evaluation) => run(evaluation, decide),
    evaluateEarly: (evaluation) => run(evaluation, decideEarly),
    start: () => watches.start(),
    close: () => watches.close(),
  };
}
