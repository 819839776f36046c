import type { Unknown } from "@oked-openshell/classifier";

interface FailureOptions {
  /** GitHub said that the token lacks the permission. This can lower a tier, so it is never a guess. */
  readonly noAccess?: boolean;
  /** GitHub said that there is no such thing. */
  readonly notFound?: boolean;
  /** One of our own limits was met. It says nothing about GitHub, so it is never cached. */
  readonly local?: boolean;
}

/** Why a fact stays unknown. The message goes on cards: it holds no text from GitHub or the agent. */
export class Failure extends Error {
  readonly answer: Unknown;
  readonly notFound: boolean;
  readonly local: boolean;

  constructor(sentence: string, { noAccess = false, notFound = false, local = false }: FailureOptions = {}) {
    super(sentence);
    this.answer = noAccess ? { unknown: sentence, noAccess } : { unknown: sentence };
    this.notFound = notFound;
    this.local = local;
  }
}

export function toFailure(error: unknown): Failure {
  return error instanceof Failure ? error : new Failure("The lookup on GitHub failed unexpectedly.");
}

/** For `catch`: any error becomes an unknown fact. */
export function toUnknown(error: unknown): Unknown {
  return toFailure(error).answer;
}

/** For `catch`: a thing that does not exist is undefined, and any other failure stays one. */
export function ifNotFound(error: unknown): undefined {
  if (error instanceof Failure && error.notFound) return undefined;
  throw error;
}
