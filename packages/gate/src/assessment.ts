import { type Facts, needsPerson } from "@oked-openshell/classifier";
import type { Inquiry } from "@oked-openshell/github-facts";
import type { CanonicalRequest } from "@oked-openshell/request";
import type { Standing } from "@oked-openshell/retry-state";
import type { Ruling } from "@oked-openshell/rules";
import type { Context } from "./context.ts";
import { within } from "./time.ts";

/** The longest chain is a node id, then its repository, then the guard. The rest is room. */
const MAX_LOOKUP_ROUNDS = 6;

/** What the classifier and the rules make of a request, on the facts known so far. */
export class Assessment {
  readonly request: CanonicalRequest;
  ruling: Ruling;
  readonly #context: Context;
  readonly #freshPulls: boolean;
  #inquiry: Inquiry | undefined;

  constructor(context: Context, request: CanonicalRequest, { freshPulls = false } = {}) {
    this.#context = context;
    this.#freshPulls = freshPulls;
    this.request = request;
    this.ruling = this.#rule();
  }

  get standing(): Standing {
    const { effects, needs } = this.ruling;
    if (!effects.some((effect) => needsPerson(effect.worstCase))) return "passes";
    const mightPass = needs.length > 0 && !effects.some((effect) => needsPerson(effect.bestCase));
    return mightPass ? "undecided" : "needs_person";
  }

  /** Facts change, so an earlier try of such a request may have been judged otherwise. */
  get restsOnFacts(): boolean {
    return this.#inquiry !== undefined;
  }

  get merges(): boolean {
    return this.ruling.effects.some((effect) => effect.pin);
  }

  /** Looks up missing facts for as long as the standing is one of `wanted`, but no longer than `ms`. */
  async lookUp(ms: number, wanted: (standing: Standing) => boolean): Promise<void> {
    const end = performance.now() + ms;
    for (let round = 0; round < MAX_LOOKUP_ROUNDS; round++) {
      const left = end - performance.now();
      if (left < 1 || !this.#inquiry || this.ruling.needs.length === 0 || !wanted(this.standing)) return;
      await within(left, this.#inquiry.lookUp(this.ruling.needs));
      this.ruling = this.#rule();
    }
  }

  #rule(): Ruling {
    const { classify, github, rules } = this.#context;
    const facts: Facts = {
      get: (need) =>
        (this.#inquiry ??= github.inquire(this.request, { freshPulls: this.#freshPulls })).get(need),
    };
    return rules.apply(this.request, classify(this.request, facts));
  }
}
