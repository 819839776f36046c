import type { Audit, ChainSummary, ReceiptBody, Signer } from "@oked-openshell/client";
import { plural, printable } from "../text.ts";

/** Of chains, and of faults. */
const MAX_ROWS = 20;
const MAX_LINE_CHARS = 400;

const SOURCES: Readonly<Record<Signer["source"], string>> = {
  given: "from --keys",
  pinned: "OKed's pinned production key",
  bundle: "known only from the bundle itself",
};

/** What was found, and then the verdict on the last line. */
export function formatAudit(audit: Audit): string {
  const { verdict, faults, chains, signers, only } = audit;
  const contents = only ? [describeReceipt(only)] : rows(chains, describeChain);
  const lines = [
    // A file with a fault may say anything, so what it says is not repeated.
    ...(verdict === "failed" ? [] : contents),
    ...rows(signers, ({ key, source }) => `Key ${key.kid}: ${key.public_key}, ${SOURCES[source]}`),
    ...rows(faults, ({ code, where, message }) => `${code}: ${where}: ${message}`),
    ...conclude(audit),
  ];
  return lines.map((line) => `${printable(cut(line))}\n`).join("");
}

function conclude({ verdict, faults, receipts }: Audit): string[] {
  const advice = "Pass the service's published keys with --keys FILE.";
  if (verdict === "verified") return [`Verified: ${plural(receipts, "receipt")}.`];
  if (verdict === "consistent") {
    return [
      `Anyone can make a bundle that agrees with its own keys. ${advice}`,
      `Consistent, but signer not checked: ${plural(receipts, "receipt")}.`,
    ];
  }
  const lacksKeys = faults.some(({ code }) => code === "unknown_key");
  return [...(lacksKeys ? [advice] : []), `Failed: ${plural(faults.length, "fault")}.`];
}

function describeReceipt({ receipt_id, decision, decided_at, decider, summary }: ReceiptBody): string {
  const who = decider.display_name ? `${decider.display_name} (${decider.kind})` : decider.kind;
  return `Receipt ${receipt_id}: ${decision} by ${who} at ${decided_at}${summary ? `: ${summary}` : ""}`;
}

function describeChain({ chainId, first, last, head }: ChainSummary): string {
  const end = head
    ? `signed head at ${head.seq}, issued ${head.issuedAt}`
    : "no signed head, so receipts cut from its end would not show";
  return `Chain ${chainId}: ${last === 0 ? "no receipts" : `receipts ${first} to ${last}`}; ${end}`;
}

function rows<T>(items: readonly T[], describe: (item: T) => string): string[] {
  const shown = items.slice(0, MAX_ROWS).map(describe);
  return items.length > MAX_ROWS ? [...shown, `… and ${items.length - MAX_ROWS} more`] : shown;
}

function cut(line: string): string {
  return line.length > MAX_LINE_CHARS ? `${line.slice(0, MAX_LINE_CHARS)}…` : line;
}
