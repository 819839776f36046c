import { digestOfBytes } from "../digest.ts";
import { type Opened, openEnvelope } from "../envelope.ts";
import { ReceiptError } from "../errors.ts";
import { type ChainHeadBody, chainHeadSchema, type ReceiptBody, receiptSchema } from "../formats.ts";
import { type Chain, chainFaults, summarize } from "./chain.ts";
import { type Item, type Proof, readProof } from "./read-proof.ts";
import { createSigners, type Signers } from "./signers.ts";
import type { Audit, AuditOptions, Fault } from "./types.ts";

/** Past this many, reading on would only cost time. */
const MAX_FAULTS = 1000;
/** Signatures are checked this many at a time, while the next batch is parsed. */
const BATCH = 256;

interface Findings {
  readonly faults: Fault[];
  readonly chains: Map<string, Chain>;
  receipts: number;
  latest?: ReceiptBody;
}

/**
 * Checks a receipt, an array of them, JSON Lines or a bundle: signatures, key windows, links, gaps and heads.
 * It does not throw on a bad file, and fetches nothing. What a receipt is about is not checked.
 *
 * @example
 * const { verdict, faults } = await auditReceipts(await readFile("receipts.zip"), { keys });
 */
export async function auditReceipts(file: Uint8Array, { keys }: AuditOptions = {}): Promise<Audit> {
  let proof: Proof;
  try {
    proof = readProof(file);
  } catch (error) {
    const fault: Fault = { code: "unreadable", where: "the file", message: (error as Error).message };
    return { verdict: "failed", faults: [fault], receipts: 0, only: undefined, chains: [], signers: [] };
  }

  const signers = createSigners(keys, proof.keys);
  const { faults, receipts, latest, ...found } = await checkEnvelopes(proof.items, signers);
  const chains = [...found.chains.values()];
  for (const { links } of chains) links.sort((a, b) => a.seq - b.seq);

  // One receipt by itself makes no claim to be a whole chain.
  const alone = receipts === 1 && !proof.isBundle && chains.every(({ heads }) => heads.length === 0);
  if (faults.length >= MAX_FAULTS) {
    faults.push({ code: "too_many_faults", where: "the file", message: "The rest of it was not checked." });
  } else if (!alone) {
    for (const chain of chains) for (const fault of chainFaults(chain, proof.isBundle)) faults.push(fault);
  }
  // A signed head by itself proves that nothing had been decided, or else is a missing tail.
  if (chains.length === 0)
    faults.push({ code: "empty", where: "the file", message: "It holds no receipts." });

  const used = signers.used();
  const unvouched = used.some(({ source }) => source === "bundle");
  const verdict = faults.length > 0 ? "failed" : unvouched ? "consistent" : "verified";
  const only = alone ? latest : undefined;
  return { verdict, faults, receipts, only, chains: chains.map(summarize), signers: used };
}

async function checkEnvelopes(items: Iterable<Item>, signers: Signers): Promise<Findings> {
  const found: Findings = { faults: [], chains: new Map(), receipts: 0 };

  async function check({ where, value }: Item): Promise<Fault | undefined> {
    if (value === undefined) {
      return {
        code: "malformed",
        where,
        message: "It is not JSON, repeats a member's name, or is over 1 MiB.",
      };
    }
    try {
      await signers.check(record(value, found));
      return undefined;
    } catch (error) {
      if (!(error instanceof ReceiptError)) throw error;
      return { code: error.code, where, message: error.message };
    }
  }

  const checks: Promise<Fault | undefined>[] = [];
  async function settle(count: number): Promise<void> {
    for (const fault of await Promise.all(checks.splice(0, count))) if (fault) found.faults.push(fault);
  }

  for (const item of items) {
    if (checks.push(check(item)) === 2 * BATCH) await settle(BATCH);
    if (found.faults.length >= MAX_FAULTS) break;
  }
  await settle(checks.length);
  return found;
}

/** Puts a receipt or a head in its chain, whatever its signature, so that a bad one is not a gap as well. */
function record(value: unknown, found: Findings): Opened<ReceiptBody | ChainHeadBody> {
  const isHead = (value as { body?: { type?: unknown } } | null)?.body?.type === "chain_head";
  if (isHead) {
    const head = openEnvelope(value, chainHeadSchema);
    chainOf(head.body.chain_id, found).heads.push(head.body);
    return head;
  }
  const receipt = openEnvelope(value, receiptSchema);
  const { chain_id, seq, prev_receipt_digest: previous } = receipt.body;
  chainOf(chain_id, found).links.push({ seq, previous, digest: digestOfBytes(receipt.message) });
  found.receipts++;
  found.latest = receipt.body;
  return receipt;
}

function chainOf(chainId: string, { chains }: Findings): Chain {
  const chain = chains.get(chainId) ?? { chainId, links: [], heads: [] };
  chains.set(chainId, chain);
  return chain;
}
