const KIB = 1024;
const MIB = 1024 * KIB;
const GIB = 1024 * MIB;

/** What the server gives its callers. docs/limits.md says what happens past each. */
export const LIMITS = {
  /** Each sandbox keeps one connection, and so does the gateway. */
  connections: 2048,
  /** A supervisor runs up to 64 evaluations and 256 streamed bodies at once. */
  callsPerConnection: 512,
  /** A 4 MiB body with the largest head that OpenShell sends. */
  messageBytes: 4.5 * MIB,
  /** For calls that carry no request. A policy's config is at most 64 KiB. */
  controlMessageBytes: 128 * KIB,
  /** Calls, messages and gathered bodies. One caller's half holds 64 of the largest messages. */
  memoryBytes: 640 * MIB,
  /** OpenShell gives a whole chain of middleware this long, so a caller that is slower has gone. */
  stallMs: 30_000,
  /** GitHub takes no larger release asset or push. */
  spooledBodyBytes: 2 * GIB,
  /** One sandbox's half holds two of the largest bodies. */
  spoolBytes: 8 * GIB,
};

export type Limits = Readonly<typeof LIMITS>;

/** HTTP/2's flow-control window. Against the default of 64 KiB, large bodies arrive about twice as fast. */
export const WINDOW_BYTES = MIB;
