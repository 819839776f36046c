import type { ChainHeadBody } from "../formats.ts";
import type { ChainSummary, Fault, FaultCode } from "./types.ts";

/** What is kept of a receipt once its signature has been checked. */
export interface Link {
  readonly seq: number;
  readonly digest: string;
  readonly previous: string | null;
}

export interface Chain {
  readonly chainId: string;
  /** In order of `seq`. */
  readonly links: Link[];
  readonly heads: ChainHeadBody[];
}

/** Every way in which a chain falls short of running unbroken from receipt 1 to its head. */
export function* chainFaults({ chainId, links, heads }: Chain, needsHead: boolean): Generator<Fault> {
  const fault = (code: FaultCode, message: string): Fault => ({ code, where: `chain ${chainId}`, message });
  const digests = new Map<number, string | null>([[0, null]]);
  let last = 0;

  for (const { seq, digest, previous } of links) {
    if (seq === last) {
      const same = digests.get(seq) === digest;
      yield fault("repeated_seq", same ? `Receipt ${seq} appears twice.` : `Two receipts are number ${seq}.`);
      continue;
    }
    if (seq > last + 1) yield fault("gap", `${missing(last + 1, seq - 1)}.`);
    else if (previous !== digests.get(last)) {
      yield fault("broken_link", `Receipt ${seq} does not follow from the one before it.`);
    }
    digests.set(seq, digest);
    last = seq;
  }

  if (needsHead && !heads.some(({ seq }) => seq >= last)) {
    yield fault("missing_head", "No signed head covers its end, so receipts cut from there would not show.");
  }
  for (const { seq, digest } of heads) {
    if (seq > last) yield fault("missing_tail", `${missing(last + 1, seq)} from its end.`);
    else if (digests.has(seq) && digests.get(seq) !== digest) {
      yield fault("wrong_head", `Its head names another receipt as number ${seq}.`);
    }
  }
}

export function summarize({ chainId, links, heads }: Chain): ChainSummary {
  const head = heads.toSorted((a, b) => a.seq - b.seq).at(-1);
  return {
    chainId,
    first: links[0]?.seq ?? 0,
    last: links.at(-1)?.seq ?? 0,
    head: head && { seq: head.seq, issuedAt: head.issued_at },
  };
}

function missing(from: number, to: number): string {
  return from === to ? `Receipt ${from} is missing` : `Receipts ${from} to ${to} are missing`;
}
