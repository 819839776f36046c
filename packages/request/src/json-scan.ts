import { MAX_DEPTH, MAX_KEY_NAMES, MAX_KEY_TEXT, MAX_NUMBER_LENGTH } from "./limits.ts";
import { pastLimit, type Reading } from "./reading.ts";

export interface JsonScan {
  /** Keys as written, repeats included. */
  readonly keys: number;
  /** Would every number be written again with the same characters? */
  readonly plainNumbers: boolean;
}

const QUOTE = 0x22;
const BACKSLASH = 0x5c;
const STRUCTURE = new RegExp(String.raw`["[\]{}:,]|[-\d][-+.\deE]{0,${MAX_NUMBER_LENGTH}}`, "g");
/** A double holds every integer of this many digits. */
const EXACT_DIGITS = 15;
/** After an escaped quote more tend to follow, and stepping is then cheaper than searching. */
const STEPS_AFTER_ESCAPE = 16;

/**
 * Checks the limits before `JSON.parse` spends anything, and counts what it would not report.
 * It does not check the syntax, so its counts mean something only if the text then parses.
 */
export function scanJson(text: string, reading: Reading, maxValues: number): JsonScan {
  let keys = 0;
  let keyText = 0;
  const names = new Set<string>();
  let [stringStart, stringEnd] = [0, 0];
  let depth = 0;
  let tokens = 0;
  let plainNumbers = true;
  STRUCTURE.lastIndex = 0;
  for (let match = STRUCTURE.exec(text); match; match = STRUCTURE.exec(text)) {
    const token = match[0];
    switch (token) {
      case '"':
        stringStart = STRUCTURE.lastIndex;
        STRUCTURE.lastIndex = endOfString(text, stringStart);
        stringEnd = STRUCTURE.lastIndex - 1;
        break;
      case ":":
        keys++;
        keyText += stringEnd - stringStart;
        if (keyText > MAX_KEY_TEXT) throw pastLimit(MAX_KEY_TEXT, "characters in JSON keys");
        names.add(text.slice(stringStart, stringEnd));
        if (names.size > MAX_KEY_NAMES) throw pastLimit(MAX_KEY_NAMES, "different JSON keys");
        break;
      case "{":
      case "[":
        if (++depth > MAX_DEPTH) throw pastLimit(MAX_DEPTH, "levels of nesting");
        reading.jsonValues++;
        break;
      case ",":
        reading.jsonValues++;
        break;
      case "}":
      case "]":
        depth--;
        break;
      default:
        if (token.length > MAX_NUMBER_LENGTH) throw pastLimit(MAX_NUMBER_LENGTH, "digits in a number");
        plainNumbers &&= token.length <= EXACT_DIGITS && String(Number(token)) === token;
    }
    // Valid JSON has at most five tokens a value, so the second test only ever stops junk.
    if (reading.jsonValues > maxValues || ++tokens > 5 * maxValues) {
      throw pastLimit(maxValues, "JSON values");
    }
  }
  return { keys, plainNumbers };
}

/** The index after the closing quote of the string whose text begins at `start`. */
function endOfString(text: string, start: number): number {
  let at = start;
  for (let quote = text.indexOf('"', at); quote >= 0; quote = text.indexOf('"', at)) {
    let run = quote;
    while (run > at && text.charCodeAt(run - 1) === BACKSLASH) run--;
    if ((quote - run) % 2 === 0) return quote + 1;
    at = quote + 1;
    for (const stop = Math.min(at + STEPS_AFTER_ESCAPE, text.length); at < stop;) {
      const code = text.charCodeAt(at);
      if (code === QUOTE) return at + 1;
      at += code === BACKSLASH ? 2 : 1;
    }
  }
  return text.length;
}
