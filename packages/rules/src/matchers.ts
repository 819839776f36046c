import { compileGlobs, compilePattern } from "@oked-openshell/classifier";
import { fieldOf, joined, rootOf, type Subject } from "./fields.ts";
import { requiredLiterals } from "./literals.ts";
import { FULLY, type Match, NOT, PARTLY, PENDING } from "./match.ts";
import { type Condition, type Rule, wordsOf } from "./schema.ts";

/** One thing about a request that rules look at. */
export interface Aspect {
  readonly name: string;
  /** For a field, the first word of its name. */
  readonly root?: string;
  /** Every text that a matcher of this aspect could hold for. Undefined when it could hold for any. */
  texts(subject: Subject): readonly string[] | undefined;
}

export interface Matcher {
  readonly aspect: Aspect;
  /** For each clue, the matcher holds only if a text of its aspect contains one of the clue's literals. */
  readonly clues: readonly (readonly string[])[];
  match(subject: Subject): Match;
}

const HOST: Aspect = {
  name: "host",
  texts: ({ request: { host } }) => (host === "www.github.com" ? [host, "github.com"] : [host]),
};
const METHOD: Aspect = {
  name: "method",
  texts: ({ request, effect }) => [
    request.method,
    effect.method ?? request.method,
    ...request.methodOverrides,
  ],
};
const OPERATION: Aspect = { name: "operation", texts: ({ effect }) => [effect.operation, ...effect.aliases] };
const KIND: Aspect = { name: "kind", texts: ({ effect }) => [effect.kind] };
const PATH: Aspect = {
  name: "path",
  texts: (subject) => (hidesRepository(subject) ? undefined : pathsOf(subject)),
};

/** The cheapest come first. */
export function matchersOf({ kind, method, host, operation, path, when = [] }: Rule): Matcher[] {
  return [
    kind && wordMatcher(KIND, wordsOf(kind)),
    method && wordMatcher(METHOD, wordsOf(method)),
    host && globMatcher(HOST, wordsOf(host)),
    operation && globMatcher(OPERATION, wordsOf(operation)),
    path && pathMatcher(path),
    ...when.map(conditionMatcher),
  ].filter((matcher) => typeof matcher === "object");
}

function wordMatcher(aspect: Aspect, words: readonly string[]): Matcher {
  return nameMatcher(aspect, [words], (text) => words.includes(text.toLowerCase()));
}

function globMatcher(aspect: Aspect, globs: readonly string[]): Matcher {
  const pieces = globs.map((glob) => glob.split("*"));
  const clues = [pieces.map((parts) => parts[0] ?? ""), pieces.map((parts) => parts.findLast(Boolean) ?? "")];
  return nameMatcher(aspect, clues, compileGlobs(globs, { ignoreCase: true }));
}

function nameMatcher(aspect: Aspect, clues: Matcher["clues"], holds: (text: string) => boolean): Matcher {
  return { aspect, clues, match: (subject) => (aspect.texts(subject)?.some(holds) ? FULLY : NOT) };
}

function pathMatcher(source: string): Matcher {
  const exact = compilePattern(source);
  let caseless: typeof exact | undefined;
  // Only a pattern that starts in another part of the API is sure not to name a repository.
  const mayNameRepository = !/^\^\\?\/(?!repos)[a-z]{2}[^|]*$/i.test(source);
  const mentionsRepository = /repos/i.test(source);
  return {
    aspect: PATH,
    clues: patternClues(source),
    match(subject) {
      const paths = pathsOf(subject);
      if (paths.some((path) => exact.test(path))) return FULLY;
      if (subject.request.route.protocol !== "github-rest") return NOT;
      // GitHub ignores the case of owners and names, but not of branches and files, so this only raises.
      const loose = (caseless ??= compilePattern(`(?i)${source}`));
      if (paths.some((path) => loose.test(path))) return PARTLY;
      const isInDoubt = subject.effect.kind === "read" ? mentionsRepository : mayNameRepository;
      return isInDoubt && hidesRepository(subject) ? PENDING : NOT;
    },
  };
}

function pathsOf({ request, effect }: Subject): string[] {
  return [request.path, ...effect.paths];
}

/** A path such as `/repositories/7/...`, whose usual spelling needs a lookup. */
function hidesRepository({ request, effect }: Subject): boolean {
  return request.route.protocol === "github-rest" && effect.scope.repo === null;
}

function patternClues(source: string): string[][] {
  return ["", ...requiredLiterals(source)].map((literal) => [literal]);
}

function conditionMatcher(condition: Condition): Matcher {
  const { field: name, op } = condition;
  const { holds, clues } = testOf(condition);
  const texts = (subject: Subject): ReturnType<Aspect["texts"]> => {
    const field = fieldOf(subject, name);
    if (typeof field === "number") return undefined;
    // The joined text contains every member.
    return field.members.length > 0 ? [joined(field.members)] : [];
  };
  return {
    aspect: { name: `field ${name}`, root: rootOf(name), texts },
    clues,
    match(subject) {
      const field = fieldOf(subject, name);
      if (typeof field === "number") return field;
      const { members, atMost } = field;
      const held = members.filter((member) => member !== undefined && holds(member)).length;
      if (held > 0 && held === members.length) return atMost;
      if (members.length < 2 || !holds(joined(members))) return held > 0 ? PARTLY : NOT;
      // `^docs/` also matches the text "docs/a.md, src/main.ts", so only equality speaks for a whole list.
      return (op === "eq" || op === "in") && !members.includes(undefined) ? atMost : PARTLY;
    },
  };
}

function testOf({ field, op, value }: Condition): { holds: (text: string) => boolean; clues: string[][] } {
  const ignoresCase = field === "repo";
  if (op === "regex") {
    const pattern = compilePattern(ignoresCase ? `(?i)${value}` : value);
    return { holds: (text) => pattern.test(text), clues: patternClues(value) };
  }
  if (op === "eq" || op === "in") {
    const fold = (text: string): string => (ignoresCase ? text.toLowerCase() : text);
    const wanted = new Set([value].flat().map((item) => fold(String(item))));
    return {
      holds: (text) => wanted.has(fold(text)),
      clues: [[...wanted].map((text) => text.toLowerCase())],
    };
  }
  const holds = (text: string): boolean =>
    text.trim() !== "" && (op === "gt" ? Number(text) > value : Number(text) < value);
  return { holds, clues: [[""]] };
}
