/** Emoji keep the selector and the joiner that they are spelt with. */
const EMOJI_GLUE = String.raw`(?<=[\p{Extended_Pictographic}\d#*])\uFE0F|(?<=[\p{Extended_Pictographic}\p{Emoji_Modifier}]\uFE0F?)\u200D(?=\p{Extended_Pictographic})`;
/** Controls, format and unassigned characters, blanks other than a space, and towers of accents. */
const HIDDEN = String.raw`[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]|\p{M}(?<=\p{M}{5})`;
const NEEDS_ESCAPE = new RegExp(`(?=[^ -~])(?!${EMOJI_GLUE})(?:${HIDDEN})`, "gu");

const NAMED: Readonly<Record<string, string>> = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };

/** An escape, a surrogate pair or a character: what a cut must not split. */
export const UNIT = /\\u[\dA-F]{4}|\\u\{[\dA-F]{5,6}\}|\\[nrt]|./gsu;

/** Text that stays on one line. A long run of spaces could wrap into a forged one. */
export function escapeLine(text: string): string {
  return text.replace(NEEDS_ESCAPE, toEscape).replace(/ {5,}/g, (run) => ` [${run.length} spaces] `);
}

/** Text that keeps its lines and its indentation. */
export function escapeBlock(text: string): string {
  return text
    .replaceAll("\r\n", "\n")
    .replace(NEEDS_ESCAPE, (character) =>
      character === "\n" || character === "\t" ? character : toEscape(character),
    );
}

function toEscape(character: string): string {
  const hex = (character.codePointAt(0) ?? 0).toString(16).toUpperCase();
  return NAMED[character] ?? (hex.length > 4 ? `\\u{${hex}}` : `\\u${hex.padStart(4, "0")}`);
}
