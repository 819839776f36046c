import type { Unknown } from "@oked-openshell/classifier";

interface FailureOptions {
  /** GitHub said that the token lacks the permission. This can lower a tier, so it is never a guess. */
  readonly noAccess?: boolean;
  /** The HTTP status with which GitHub refused. */
  readonly status?: number;
  /** One of our own limits was met. It says nothing about GitHub, so it is never cached. */
  readonly local?: boolean;
}

/** Why a fact stays unknown. The message goes on cards: it holds no text from GitHub or the agent. */
export class Failure extends Error {
  readonly answer: Unknown;
  readonly status: number | undefined;
  readonly local: boolean;

  constructor(sentence: string, { noAccess = false, status, local = false }: FailureOptions = {}) {
    super(sentence);
    this.answer = noAccess ? { unknown: sentence, noAccess } : { unknown: sentence };
    this.status = status;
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

/** For `catch`: a refusal with one of these statuses becomes undefined, and any other failure stays one. */
export function missingOn(...statuses: number[]): (error: unknown) => undefined {
  return (error) => {
    if (!statuses.includes(toFailure(error).status ?? 0)) throw error;
    return undefined;
  };
}
