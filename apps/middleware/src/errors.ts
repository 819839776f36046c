/** A failure that the person can act on. The command prints the message, with no stack, and exits 1. */
export class CommandError extends Error {
  readonly exitCode: number = 1;
}

/** A fault in the arguments, the config or the secrets. The command prints the message and exits 2. */
export class UsageError extends CommandError {
  override readonly exitCode: number = 2;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Node's name for a system error, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && "code" in error ? String(error.code) : undefined;
}

const SYSTEM_CAUSES: Readonly<Record<string, string>> = {
  EACCES: "permission is denied",
  EADDRINUSE: "the port is already in use",
  EADDRNOTAVAIL: "the address is not one of this machine's",
  EISDIR: "it is a folder",
  ENOENT: "there is no such file",
  ENOTDIR: "a part of its path is not a folder",
  ENOTFOUND: "the host name is not known",
  ERR_ENCODING_INVALID_ENCODED_DATA: "it is not UTF-8 text; save it as UTF-8",
};

/** Why a system call failed, as a clause that can follow a colon. */
export function causeOf(error: unknown): string {
  return SYSTEM_CAUSES[codeOf(error) ?? ""] ?? messageOf(error);
}
