import type { Answers, Need, Unknown } from "@oked-openshell/classifier";
import type { CanonicalRequest } from "@oked-openshell/request";
import type { Ask } from "./api.ts";
import { keyOf } from "./caches.ts";
import { Failure, toUnknown } from "./failure.ts";
import { type Lookups, type Sources, startLookups } from "./lookups.ts";
import { fetchRepository, fetchRepositoryById } from "./rest.ts";
import type { Inquiry } from "./types.ts";

/** Enough for a push of some twenty branches, and a small part of GitHub's 5,000 calls an hour. */
const MAX_CALLS_PER_REQUEST = 128;

const OTHER_SITE: Unknown = { unknown: "The read token is for another GitHub site.", noAccess: true };

type Answer = Answers[Need["type"]] | Unknown;

/** One is made for every request, so it allocates nothing until it is used. */
export class RequestInquiry implements Inquiry {
  readonly #sources: Sources;
  readonly #request: CanonicalRequest;
  readonly #freshPulls: boolean;
  #answers: Map<string, Answer> | undefined;
  #running: Map<string, Promise<void>> | undefined;
  #calls = 0;

  constructor(sources: Sources, request: CanonicalRequest, freshPulls: boolean) {
    this.#sources = sources;
    this.#request = request;
    this.#freshPulls = freshPulls;
  }

  get<N extends Need>(need: N): Answers[N["type"]] | Unknown | undefined {
    if (need.site !== this.#sources.site) return OTHER_SITE;
    const key = keyOf(need);
    let answer = this.#answers?.get(key);
    if (!answer) {
      const cached = this.#peek(need, key);
      if (cached) answer = this.#settle(key, cached instanceof Failure ? cached.answer : cached);
    }
    return answer as Answers[N["type"]] | Unknown | undefined;
  }

  async lookUp(needs: readonly Need[]): Promise<void> {
    const running = (this.#running ??= new Map<string, Promise<void>>());
    const { content } = this.#request;
    const pack = content.type === "push" ? content.pack : new Uint8Array();
    const lookups = startLookups({ ...this.#sources, ask: this.#budgeted() }, pack, this.#freshPulls);
    const answers = needs.map((need) => {
      const key = keyOf(need);
      const answer = running.get(key) ?? this.#answer(need, key, lookups);
      running.set(key, answer);
      return answer;
    });
    await Promise.all(answers);
    await lookups.close();
  }

  async #answer(need: Need, key: string, lookups: Lookups): Promise<void> {
    if (!this.get(need)) this.#settle(key, await lookups.answer(need).catch(toUnknown));
  }

  #budgeted(): Ask {
    return async (call) => {
      if (++this.#calls <= MAX_CALLS_PER_REQUEST) return this.#sources.ask(call);
      throw new Failure("The request needs more GitHub lookups than one may make.", { local: true });
    };
  }

  /** The first answer stands, so that the tier, the card and the pin all rest on the same facts. */
  #settle(key: string, answer: Answer): Answer {
    const first = (this.#answers ??= new Map()).get(key) ?? answer;
    this.#answers.set(key, first);
    return first;
  }

  #peek(need: Need, key: string): Answer | Failure | undefined {
    const { ask, caches } = this.#sources;
    switch (need.type) {
      case "repository":
        return caches.repositories.peek(key, () => fetchRepository(ask, need.repo));
      case "repositoryId":
        return caches.repositories.peek(key, () => fetchRepositoryById(ask, need.id));
      case "contentsAccess":
        return caches.access.peek(key);
      case "pull":
        return this.#freshPulls ? undefined : caches.pulls.peek(key);
      case "node": {
        const node = caches.nodes.peek(key);
        return this.#freshPulls && (node instanceof Failure || node?.type === "pull") ? undefined : node;
      }
      default:
        return undefined;
    }
  }
}
