import { type Api, HISTORY_PAGE_ROWS, MARKER_FIELD } from "./api.ts";
import { ServiceError } from "./errors.ts";
import { shareRead } from "./shared-read.ts";
import type { OkedClient } from "./types.ts";

/** How far back the history is read, in case the service's clock runs behind ours. */
const HISTORY_MARGIN_MS = 5 * 60_000;
/** About 50,000 approvals, far more than one key raises while an approval is open. */
const MAX_HISTORY_PAGES = 250;
/** A lone approval is sought at once, and a burst of them shares one read of the list. */
const PENDING_READ_GAP_MS = 100;

/** The pending list's cap is not published, and its reply does not say when it is cut. Caps are round. */
function looksLikeCap(rows: number): boolean {
  return rows >= 20 && (rows % 10 === 0 || rows % 25 === 0 || Number.isInteger(Math.log2(rows)));
}

/** An approval only ever moves from the pending list to the history, so reading in that order cannot miss it. */
export function createFinder(api: Api): OkedClient["find"] {
  let mostRows = 1;
  const readPending = shareRead(async () => {
    const rows = await api.pending();
    mostRows = Math.max(mostRows, rows.length);
    const ids = new Map(rows.map(({ id, fields }) => [fields?.[MARKER_FIELD], id]));
    // A list that is empty, or shorter than an earlier one, is surely whole.
    return { ids, rows: rows.length, isWhole: rows.length < mostRows };
  }, PENDING_READ_GAP_MS);

  async function seek(
    marker: string,
    from: number,
    to: number,
    signal?: AbortSignal,
  ): Promise<string | undefined> {
    const seen = new Set<string>();
    let since = from;
    for (let page = 0; page < MAX_HISTORY_PAGES; page++) {
      // A millisecond early, so that rows which share a time are not skipped, whether or not `since` is inclusive.
      const rows = await api.history(since - 1, signal);
      const found = rows.find(({ fields }) => fields?.[MARKER_FIELD] === marker);
      if (found) return found.id;

      const seenBefore = seen.size;
      for (const { id, createdAt } of rows) {
        seen.add(id);
        since = Math.max(since, createdAt);
      }
      if (since > to) return undefined;
      // A short page is not yet the end, since the service may cap pages below what we ask for.
      if (seen.size > seenBefore) continue;
      if (rows.length < HISTORY_PAGE_ROWS) return undefined;
      break;
    }
    throw new ServiceError("The approval service's history could not be read to its end.");
  }

  return async (marker, askedAt, { signal, wasRaised = false, pendingOnly = false } = {}) => {
    const { ids, rows, isWhole } = await readPending(signal);
    if (pendingOnly) return ids.get(marker);
    const mayBeHidden = !isWhole && (wasRaised || looksLikeCap(rows));
    return (
      ids.get(marker) ??
      (await seek(marker, askedAt, Infinity, signal)) ??
      (await seek(marker, askedAt - HISTORY_MARGIN_MS, askedAt, signal)) ??
      (mayBeHidden ? null : undefined)
    );
  };
}
