/** Patterns of real policies need a few hundred states. Crafted ones could need billions. */
const MAX_SEARCH_STATES = 5000;

/** One character, or with `repeats` any number of them. */
interface Step {
  readonly accepts: (character: string) => boolean;
  readonly repeats: boolean;
}

/** One of OpenShell's patterns: `*` stays within a label or segment, and a whole `**` is one or more. */
export interface Glob {
  readonly source: string;
  readonly separator: string;
  /** The text before the first star, and after the last. */
  readonly head: string;
  readonly tail: string;
  readonly steps: readonly Step[];
  /** The positions in `steps` at which a match may end. */
  readonly ends: readonly number[];
}

export class TooIntricateError extends Error {}

function compile(source: string, separator: string): Glob {
  const inSegment = (character: string): boolean => character !== separator;
  const exactly = (wanted: string): Step => ({
    accepts: (character) => character === wanted,
    repeats: false,
  });
  const steps = source.split(separator).flatMap((segment, index): Step[] => {
    const first = /^\*+$/.test(segment) ? [{ accepts: inSegment, repeats: false }] : [];
    const star = { accepts: segment === "**" ? () => true : inSegment, repeats: true };
    const rest = (segment.match(/\*+|./gs) ?? []).map((token) => (token[0] === "*" ? star : exactly(token)));
    return [...(index > 0 ? [exactly(separator)] : []), ...first, ...rest];
  });
  const fixed = source.split("*");
  return { source, separator, head: fixed[0] ?? "", tail: fixed.at(-1) ?? "", steps, ends: [steps.length] };
}

export function hostGlob(pattern: string): Glob {
  return compile(pattern.trim().toLowerCase().replace(/\.$/, ""), ".");
}

export function pathGlob(pattern = ""): Glob {
  return compile(pattern === "" || pattern.startsWith("**") ? `/${pattern || "**"}` : pattern, "/");
}

/** An endpoint's `path` key, in which `/x/**` also matches `/x`. */
export function scopeGlob(pattern?: string): Glob {
  const glob = pathGlob(pattern);
  // "/**" is three steps: the slash, a first character and the rest.
  return glob.source.endsWith("/**") ? { ...glob, ends: [glob.steps.length, glob.steps.length - 3] } : glob;
}

type Positions = readonly number[];

/** Adds the positions that are reached by letting a star match nothing. */
function settle({ steps }: Glob, positions: Positions): Positions {
  const reached = new Set(positions);
  for (const position of reached) if (steps[position]?.repeats) reached.add(position + 1);
  return [...reached].sort((a, b) => a - b);
}

function advance(glob: Glob, positions: Positions, character: string): Positions {
  const moved = positions.flatMap((position) => {
    const step = glob.steps[position];
    return step?.accepts(character) ? [step.repeats ? position : position + 1] : [];
  });
  return settle(glob, moved);
}

const hasEnded = ({ ends }: Glob, positions: Positions): boolean =>
  ends.some((end) => positions.includes(end));

export const isLiteral = (glob: Glob): boolean => !glob.source.includes("*");

export function matches(glob: Glob, text: string): boolean {
  if (isLiteral(glob)) return glob.source === text;
  if (!text.endsWith(glob.tail)) return false;
  let positions = settle(glob, [0]);
  for (let index = 0; index < text.length && positions.length > 0; index++) {
    positions = advance(glob, positions, text.charAt(index));
  }
  return hasEnded(glob, positions);
}

/** Most pairs of patterns differ at one end, which spares the search. */
function mayMeet(one: Glob, other: Glob): boolean {
  const startAlike = one.head.startsWith(other.head) || other.head.startsWith(one.head);
  return startAlike && (one.tail.endsWith(other.tail) || other.tail.endsWith(one.tail));
}

/**
 * A shortest text that matches every glob of `all` and none of `none`. Overlap and cover are both this
 * question, and the answer is an example for the finding.
 *
 * @example
 * witness([hostGlob("**.a.com")], [hostGlob("*.a.com")]); // "x.x.a.com"
 */
export function witness(all: readonly Glob[], none: readonly Glob[] = []): string | undefined {
  const only = all.find(isLiteral)?.source;
  if (only === undefined) {
    const matters = (glob: Glob): boolean => all.every((other) => mayMeet(glob, other));
    if (!all.every(matters)) return undefined;
    return search(all, none.filter(matters));
  }
  const fits = all.every((glob) => matches(glob, only)) && !none.some((glob) => matches(glob, only));
  return fits ? only : undefined;
}

/** Walks all the globs in step, breadth first. */
function search(all: readonly Glob[], none: readonly Glob[]): string | undefined {
  const globs = [...all, ...none];
  const letters = globs.map(({ source, separator }) => source.replaceAll("*", "") + separator).join("");
  // "x" makes examples readable. No pattern can name "*" itself, so it stands for every other character.
  const alphabet = new Set(`x${letters}*`.split(""));
  const queue = [{ text: "", state: globs.map((glob) => ({ glob, positions: settle(glob, [0]) })) }];
  const seen = new Set<string>();
  for (const { text, state } of queue) {
    if (state.every(({ glob, positions }, index) => hasEnded(glob, positions) === index < all.length))
      return text;
    for (const character of alphabet) {
      const step = ({ glob, positions }: (typeof state)[number]): (typeof state)[number] => ({
        glob,
        positions: advance(glob, positions, character),
      });
      const wanted = state.slice(0, all.length).map(step);
      if (wanted.some(({ positions }) => positions.length === 0)) continue;
      const next = [...wanted, ...state.slice(all.length).map(step)];
      const key = next.map(({ positions }) => positions.join()).join(";");
      if (seen.has(key)) continue;
      if (seen.add(key).size > MAX_SEARCH_STATES) throw new TooIntricateError(all[0]?.source);
      queue.push({ text: text + character, state: next });
    }
  }
  return undefined;
}

export function overlap(one: Glob, other: Glob): boolean {
  return one.source === other.source || (mayMeet(one, other) && witness([one, other]) !== undefined);
}

export function covers(outer: readonly Glob[], inner: Glob): boolean {
  return outer.some(({ source }) => source === inner.source) || witness([inner], outer) === undefined;
}
