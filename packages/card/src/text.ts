import { maskCredentials } from "@oked-openshell/request";
import { escapeBlock, escapeLine, UNIT } from "./escape.ts";

/** Longer than a private key, so that a secret which reaches into the shown text is masked whole. */
const MASK_MARGIN = 8192;
/** Room for the longest mark, ` […9999999999 characters cut…] `. */
export const MARK_ROOM = 32;
const QUOTE = "> ";

/** Untrusted text as one line of at most `max` UTF-16 units: masked, escaped, then cut in the middle. */
export function line(text: string, max: number, mask = maskCredentials): string {
  const [head, tail] = fit(text, max, { mask, escape: escapeLine, cost: (shown) => shown.length });
  return tail === undefined ? head : `${head}${mark(text, head, tail)}${tail}`;
}

/**
 * The same for text of many lines. Each is set off by `> `, so none can pass for one of ours.
 * A line break counts as `lineCost` units, which bounds the height too.
 */
export function quotation(text: string, max: number, lineCost: number, mask = maskCredentials): string {
  const cost = (shown: string): number => shown.length + (shown.split("\n").length - 1) * (lineCost - 1);
  const [head, tail] = fit(text.trimEnd(), max - 3 * QUOTE.length, { mask, escape: escapeBlock, cost });
  const quote = (part: string): string => QUOTE + part.replaceAll("\n", `\n${QUOTE}`);
  return tail === undefined ? quote(head) : [quote(head), mark(text, head, tail), quote(tail)].join("\n");
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** As many lines as fit in `max`, then a count of the rest. Lines that do not fit are never made. */
export function listing<T>(items: readonly T[], toLine: (item: T) => string, limits: Listing): string[] {
  const lines: string[] = [];
  let room = limits.max - MARK_ROOM;
  for (const item of items.slice(0, items.length > limits.lines ? limits.lines - 1 : undefined)) {
    const text = toLine(item);
    room -= text.length + 1;
    if (room < 0) break;
    lines.push(text);
  }
  const omitted = items.length - lines.length;
  return omitted > 0 ? [...lines, `… and ${plural(omitted, `more ${limits.noun}`)}`] : lines;
}

interface Listing {
  readonly max: number;
  readonly lines: number;
  readonly noun: string;
}

function mark(text: string, head: string, tail: string): string {
  // Escapes are longer than what they stand for, so they are counted as one character again.
  const shown = (head + tail).replace(/\\u[\dA-F]{4}|\\[nrt]/g, "_").length;
  return `[…${plural(Math.max(1, text.length - shown), "character")} cut…]`;
}

interface Style {
  readonly mask: (text: string) => string;
  readonly escape: (text: string) => string;
  readonly cost: (shown: string) => number;
}

/** The whole of the text, or its two ends. Only those ends of a long text are ever masked or escaped. */
function fit(text: string, max: number, { mask, escape, cost }: Style): [head: string, tail?: string] {
  const window = max + 2 * MASK_MARGIN;
  const masked = text.length <= 2 * window ? mask(text) : undefined;
  const whole = masked !== undefined && masked.length <= 2 * max ? escape(masked) : undefined;
  if (whole !== undefined && cost(whole) <= max) return [whole];

  // A window may end inside a secret, which then goes unmasked, so its inner margin is dropped.
  const start = masked ?? mask(text.slice(0, window)).slice(0, -MASK_MARGIN);
  const end = masked ?? mask(text.slice(-window)).slice(MASK_MARGIN);
  const room = max - MARK_ROOM;
  const head = take(unitsOf(whole ?? escape(start.slice(0, max))), Math.ceil(room * 0.6), cost);
  const tail = take(unitsOf(whole ?? escape(end.slice(-max))).reverse(), Math.floor(room * 0.4), cost);
  return [head.join(""), tail.reverse().join("")];
}

function unitsOf(text: string): string[] {
  return text.match(UNIT) ?? [];
}

function take(units: readonly string[], room: number, cost: (unit: string) => number): string[] {
  let left = room;
  const end = units.findIndex((unit) => (left -= cost(unit)) < 0);
  return units.slice(0, end < 0 ? undefined : end);
}
