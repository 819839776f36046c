import { type CanonicalRequest, holdsPlaceholder } from "@oked-openshell/request";
import { withDoubts } from "./effect.ts";
import type { Effect } from "./types.ts";

/** More than any client sends at once, and more than a person would want to pass unseen. */
export const MAX_EFFECTS = 100;
export const TOO_MANY_EFFECTS = `The request holds more than ${MAX_EFFECTS} actions.`;

/** Makes a request that could be read two ways, or could give away a credential, need a person. */
export function applyDoubts(request: CanonicalRequest, effects: readonly Effect[]): readonly Effect[] {
  const { ambiguities, content, hasPlaceholder } = request;
  const doubts = [...ambiguities];
  if (content.type === "unreadable") doubts.push(content.reason);
  if (hasPlaceholder) doubts.push("The URL holds a credential placeholder.");
  if (effects.length > MAX_EFFECTS) doubts.push(TOO_MANY_EFFECTS);
  if (doubts.length > 0) return effects.map((effect) => withDoubts(effect, doubts, "review"));

  if (content.type === "unseen") {
    const notes = ["The body was not shown to us."];
    // A fetch may be gzipped. Any other body can hold a method override or a credential placeholder.
    const isFetch = (effect: Effect): boolean => effect.kind === "read" && request.route.protocol === "git";
    return effects.map((effect) => (isFetch(effect) ? effect : withDoubts(effect, notes, "safe")));
  }
  if (!sendsPlaceholder(request)) return effects;
  const notes = ["The body holds a credential placeholder, which may be sent as the real credential."];
  return effects.map((effect) => withDoubts(effect, notes, "safe"));
}

/** Even a read counts: GitHub would echo the real credential in rendered text or in an error. */
export function sendsPlaceholder({ route, body }: CanonicalRequest): boolean {
  if (body === "unseen" || route.protocol === "http" || route.protocol === "git") return false;
  if (route.protocol === "mcp" && !route.official) return false;
  return holdsPlaceholder(body instanceof Uint8Array ? body : body.start);
}
