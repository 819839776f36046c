/** An answer of GitHub's that is not a success. REST sends its status, GraphQL its message. */
export class GithubError extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

export function found<T>(value: T | undefined, message = "Not Found", status = 404): T {
  if (value === undefined) throw new GithubError(status, message);
  return value;
}
