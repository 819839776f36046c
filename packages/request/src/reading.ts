import type { Content, Json } from "./types.ts";

/** Ends the reading of a body. The message is our own sentence, and never quotes the request. */
export class Unreadable extends Error {}

/** What one request's parsers share, so that a limit holds for a batch as a whole. */
export interface Reading {
  readonly ambiguities: Set<string>;
  jsonValues: number;
}

export type Parameter = readonly [name: string, value: Json];

export interface ParsedBody {
  readonly content: Content;
  /** The digest of the body's stable form, if it has one. */
  readonly stableDigest?: (() => string | undefined) | undefined;
  /** Top-level names and values that a server may take as parameters. */
  readonly parameters?: readonly Parameter[];
}

export function pastLimit(limit: number, what: string): Unreadable {
  return new Unreadable(`The request has more than ${limit} ${what}, so it was not read.`);
}
