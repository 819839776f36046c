import { isIPv4 } from "node:net";
import { ReceiptError, ServiceError } from "./errors.ts";
import type { ReceiptKey } from "./formats.ts";
import { OKED_ORIGIN, pinnedKeyGiven } from "./pinned-key.ts";
import { shareRead } from "./shared-read.ts";

/** A key that the service has ended or withdrawn is noticed within this time. */
const KEYS_FRESH_MS = 5 * 60_000;
/** While the list is out of reach, known keys serve, and we try again this often. */
const KEYS_RETRY_MS = 30_000;
/** Receipts with made-up key ids cause at most one fetch in this time. */
const KEYS_FETCH_GAP_MS = 500;

/** The service's key of that id, or undefined if a list fetched just now lacks it. */
export type KeyRing = (kid: string, signal?: AbortSignal) => Promise<ReceiptKey | undefined>;

/** The keys of one service: pinned, then cached, then fetched from that service itself. */
export function createKeyRing(service: URL, fetchKeys: () => Promise<readonly ReceiptKey[]>): KeyRing {
  const trust = (listed: readonly ReceiptKey[]): Map<string, ReceiptKey> => {
    const keys = service.origin === OKED_ORIGIN ? [...listed, pinnedKeyGiven(listed)] : listed;
    return new Map(keys.map((key) => [key.kid, key]));
  };
  let known = trust([]);
  let freshUntil = performance.now() + KEYS_FRESH_MS;

  const refresh = shareRead(async () => {
    try {
      known = trust(await fetchKeys());
      freshUntil = performance.now() + KEYS_FRESH_MS;
    } catch (error) {
      freshUntil = Math.max(freshUntil, performance.now() + KEYS_RETRY_MS);
      throw error;
    }
  }, KEYS_FETCH_GAP_MS);

  return async (kid, signal) => {
    if (known.has(kid) && performance.now() < freshUntil) return known.get(kid);
    if (!isTamperProof(service)) {
      throw new ReceiptError(
        "unknown_key",
        "Receipt keys are fetched only over HTTPS, or from this machine.",
      );
    }
    try {
      await refresh(signal);
    } catch (error) {
      if (!(error instanceof ServiceError)) throw error;
      // Never permanent, whatever the status: the receipt may be good, and should be kept until we can tell.
      if (signal?.aborted || !known.has(kid)) throw new ServiceError(error.message, { status: error.status });
    }
    return known.get(kid);
  };
}

function isTamperProof({ protocol, hostname }: URL): boolean {
  if (protocol === "https:" || hostname === "localhost" || hostname === "[::1]") return true;
  return isIPv4(hostname) && hostname.startsWith("127.");
}
