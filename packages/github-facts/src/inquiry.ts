import type { Answers, GithubNode, Need, Unknown } from "@oked-openshell/classifier";
import type { Ask } from "./api.ts";
import { Failure, toUnknown } from "./failure.ts";
import type { Metadata } from "./metadata.ts";
import { createNodeFetcher } from "./nodes.ts";
import { fetchPull, fetchRepository, fetchRepositoryById } from "./rest.ts";
import type { Inquiry } from "./types.ts";

/** Enough for a push of some twenty branches, and a small part of GitHub's 5,000 calls an hour. */
const MAX_CALLS_PER_REQUEST = 128;

const OTHER_SITE: Unknown = { unknown: "The read token is for another GitHub site.", noAccess: true };

type Answer = Answers[Need["type"]] | Unknown;

/** What all inquiries share. */
export interface Sources {
  readonly site: string;
  readonly ask: Ask;
  readonly metadata: Metadata;
}

/** One is made for every request, so it allocates nothing until it is used. */
export class RequestInquiry implements Inquiry {
  readonly #sources: Sources;
  readonly #freshPulls: boolean;
  #answers: Map<string, Answer> | undefined;
  #running: Map<string, Promise<void>> | undefined;
  #calls = 0;

  constructor(sources: Sources, freshPulls: boolean) {
    this.#sources = sources;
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
    const running = (this.#running ??= new Map());
    const ask: Ask = (call) =>
      ++this.#calls > MAX_CALLS_PER_REQUEST
        ? Promise.reject(
            new Failure("The request needs more GitHub lookups than one may make.", { local: true }),
          )
        : this.#sources.ask(call);
    const fetchNode = createNodeFetcher(ask);
    const lookups = needs.map((need) => {
      const key = keyOf(need);
      if (!running.has(key) && !this.get(need)) {
        const answer = this.#load(need, key, ask, fetchNode).catch(toUnknown);
        running.set(
          key,
          answer.then((found) => void this.#settle(key, found)),
        );
      }
      return running.get(key);
    });
    await Promise.all(lookups);
  }

  /** The first answer stands, so that the tier, the card and the pin all rest on the same facts. */
  #settle(key: string, answer: Answer): Answer {
    const first = (this.#answers ??= new Map()).get(key) ?? answer;
    this.#answers.set(key, first);
    return first;
  }

  #peek(need: Need, key: string): Answer | Failure | undefined {
    const { ask, metadata } = this.#sources;
    switch (need.type) {
      case "repository":
        return metadata.repositories.peek(key, () => fetchRepository(ask, need.repo));
      case "repositoryId":
        return metadata.repositories.peek(key, () => fetchRepositoryById(ask, need.id));
      case "contentsAccess":
        return metadata.access.peek(key);
      case "pull":
        return this.#freshPulls ? undefined : metadata.pulls.peek(key);
      case "node": {
        const node = metadata.nodes.peek(key);
        return this.#freshPulls && (node instanceof Failure || node?.type === "pull") ? undefined : node;
      }
      default:
        return undefined;
    }
  }

  async #load(
    need: Need,
    key: string,
    ask: Ask,
    fetchNode: (id: string) => Promise<GithubNode>,
  ): Promise<Answer> {
    const { metadata } = this.#sources;
    const load = this.#freshPulls ? "reload" : "load";
    switch (need.type) {
      case "repository":
        return metadata.repositories.load(key, () => fetchRepository(ask, need.repo));
      case "repositoryId":
        return metadata.repositories.load(key, () => fetchRepositoryById(ask, need.id));
      case "pull":
        return metadata.pulls[load](key, () => fetchPull(ask, need.repo, need.number));
      case "node":
        return metadata.nodes[load](key, () => fetchNode(need.id));
      default:
        throw new Failure("Commits were not inspected.");
    }
  }
}

/** Agent-chosen parts are kept apart, so that no two needs share a key. */
function keyOf(need: Need): string {
  switch (need.type) {
    case "repository":
    case "contentsAccess":
      return `${need.repo.toLowerCase()} ${need.type}`;
    case "repositoryId":
    case "node":
      return ` ${need.id} ${need.type}`;
    case "pull":
      return `${need.repo.toLowerCase()} ${need.number} pull`;
    case "refMove":
      return JSON.stringify([need.repo, need.branch, need.to]);
    case "push":
      return JSON.stringify([need.repo, need.ref, need.from, need.to]);
  }
}
