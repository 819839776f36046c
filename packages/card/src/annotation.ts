import type { Effect } from "@oked-openshell/classifier";
import { LIMITS } from "./limits.ts";
import { line, listing, plural } from "./text.ts";
import type { CardInput } from "./types.ts";

/** What the person must not miss, one sentence a line. */
export function annotationOf({ request, refusedMsAgo }: CardInput, effects: readonly Effect[]): string {
  const { content, ambiguities, scheme } = request;
  const notes = effects.flatMap((effect) => effect.notes);
  const said = notes.slice(0, 100).join("\n");
  const doubts = [...ambiguities, ...(content.type === "unreadable" ? [content.reason] : [])];
  const sentences = new Set([
    ...(refusedMsAgo === undefined ? [] : [`This sandbox was refused the same action ${ago(refusedMsAgo)}.`]),
    ...doubts.filter((doubt) => !said.includes(doubt)),
    ...withoutRepeats(notes),
    ...(scheme === "http" ? ["It is sent over plain HTTP."] : []),
  ]);
  const limits = { max: LIMITS.annotation, lines: 8, noun: "note" };
  return listing([...sentences], (sentence) => line(sentence, LIMITS.note), limits).join("\n");
}

/** Several notes may end in the same reason, such as a missing token. */
function withoutRepeats(notes: readonly string[]): string[] {
  const said = new Set<string>();
  const isNew = (sentence: string): boolean => said.size < said.add(sentence).size;
  return [...new Set(notes)].flatMap(
    (note) =>
      note
        .split(/(?<=\.) (?=[A-Z])/)
        .filter(isNew)
        .join(" ") || [],
  );
}

function ago(ms: number): string {
  const minutes = Math.floor(ms / 60_000);
  return minutes < 1 ? "less than a minute ago" : `${plural(minutes, "minute")} ago`;
}
