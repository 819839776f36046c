import type { ReceiptKey } from "./formats.ts";

export const OKED_ORIGIN = "https://api.oked.ai";

/** OKed's production key. It vouches for that service alone. */
export const OKED_PINNED_KEY: ReceiptKey = {
  kid: "oked-2026-10",
  alg: "Ed25519",
  public_key: "C0YsmbAi0NLBz4eEDTwpusXlBMOzh30LXWkd-9dEiAw",
  not_before: "2026-10-01T00:00:00.000Z",
  not_after: null,
};

/** Another list may close the pinned key's window, but cannot put another key under its name. */
export function pinnedKeyGiven(listed: readonly ReceiptKey[]): ReceiptKey {
  const same = listed.find(({ public_key }) => public_key === OKED_PINNED_KEY.public_key);
  return { ...OKED_PINNED_KEY, not_after: same?.not_after ?? null };
}
